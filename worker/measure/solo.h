/* solo.h - one instance on one shape, in this very process, where a debugger or a profiler sees it.
 * Nothing has a deadline, and a crash is the process's. */
#ifndef KS_SOLO_H
#define KS_SOLO_H
#include "proto/message.h"

struct ks_solo {
    struct ks_plan_notice plan;
    const struct ks_model *model;  /* a device of this model is preferred to one of its arch */
    struct ks_measure_lease lease; /* with one entry */
    int64_t launches; /* if above 0, that many calls with no check or timing, and no reference */
    void (*on_device)(const struct ks_device_info *device);
    /* Once. Plain launches are `ok` with no samples. */
    void (*on_results)(const struct ks_results *results);
    void (*on_fault)(const char *text); /* the device has failed, and the process is about to end */
};

/* At most once in a process. */
int ks_solo_run(const struct ks_solo *solo, struct ks_error *err);
#endif
