/* clock.h - the host's monotonic clock, which all of its processes share. */
#ifndef KS_CLOCK_H
#define KS_CLOCK_H
#include <time.h>

static inline double ks_now_s(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
#endif
