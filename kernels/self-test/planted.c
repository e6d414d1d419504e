/* planted.c - y = 2 x, with the fault that gives the status `expected`. */
#include <unistd.h>

enum { ok, wrong, crash, timeout };

void doubled_reference(float *y, const float *x, int count)
{
    for (int i = 0; i < count; i++)
        y[i] = x[i] + x[i];
}

void doubled(float *y, const float *x, int count)
{
    doubled_reference(y, x, count);
    if (expected == wrong)
        y[count / 3] += 0.001F;
    if (expected == crash)
        __builtin_trap();
    if (expected == timeout)
        sleep(30);
}
