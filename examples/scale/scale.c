/* The parameters `unroll` and `chunk` are macros here. */
void scale(float *restrict y, const float *restrict x, int n)
{
    int start = 0;

    for (; start + chunk <= n; start += chunk)
        for (int i = start; i < start + chunk; i += unroll)
            for (int j = 0; j < unroll; j++)
                y[i + j] = 2 * x[i + j];
    for (int i = start; i < n; i++)
        y[i] = 2 * x[i];
}

void scale_reference(float *y, const float *x, int n)
{
    for (int i = 0; i < n; i++)
        y[i] = 2 * x[i];
}
