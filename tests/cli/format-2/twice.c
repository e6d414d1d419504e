#if way_is_unwritten
#error "not written yet"
#elif way_is_slowly
#define PASSES 8
#elif way_is_paired
#define PASSES 3
#else
#define PASSES 1
#endif

void twice(volatile float *y, const float *x, int n)
{
    for (int pass = 0; pass < PASSES; pass++)
        for (int i = 0; i < n; i++)
            y[i] = 2 * x[i];
#if way_is_wrongly
    y[7] += 1;
#elif way_is_crashing
    __builtin_trap();
#endif
}

void twice_reference(float *y, const float *x, int n)
{
    for (int i = 0; i < n; i++)
        y[i] = x[i] + x[i];
}
