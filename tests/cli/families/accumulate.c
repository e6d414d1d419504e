/* y += x. With `twice` it adds x two times, which is wrong. */
void accumulate(float *y, const float *x, int n)
{
    for (int start = 0; start < n; start += chunk)
        for (int i = start; i < n && i < start + chunk; i++)
            y[i] += twice ? 2 * x[i] : x[i];
}

void accumulate_reference(float *y, const float *x, int n)
{
    for (int i = 0; i < n; i++)
        y[i] = y[i] + x[i];
}
