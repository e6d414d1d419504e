/* y = 2x, slowly. It sleeps, so a campaign lasts about as long on any machine and loads none. */
#include <time.h>

void nap(float *y, const float *x, int n, int number)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000000L * ms}, NULL);
    for (int i = 0; i < n; i++)
        y[i] = 2 * x[i];
}

void nap_reference(float *y, const float *x, int n, int number)
{
    for (int i = 0; i < n; i++)
        y[i] = x[i] + x[i];
}
