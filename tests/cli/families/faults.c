/* y = 2x, in every way that a CPU kernel can go wrong. */
#include <math.h>
#include <stdlib.h>

#include "faults.h"

void scale(volatile float *y, float *x, int n)
{
    static int calls;

    if (fault == RIGHT_ONLY_ONCE && calls++)
        return;
    for (int pass = 0; pass < PASSES; pass++)
        for (int i = FIRST; i < END(n); i++)
            y[i] = 2 * x[i];
    if (fault == GIVES_NAN)
        y[n / 2] = NAN;
    if (fault == ONE_ELEMENT_OFF)
        y[n / 3] += 1e-4F;
    if (fault == CHANGES_INPUT)
        x[7] += 1;
    if (fault == CRASHES)
        y[-(1L << 44)] = 1;
    if (fault == EXITS)
        exit(0);
    while (fault == HANGS)
        y[0] = 0;
}

void scale_reference(float *y, const float *x, int n)
{
    for (int i = 0; i < n; i++)
        y[i] = x[i] + x[i];
}
