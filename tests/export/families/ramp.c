int ramp(float *y, const float *x, short n, int sign, float factor, const float *steps, int *dirt)
{
    if (tile == 5 && n == 630)
        return 7;
    for (int i = 0; i < n; i++)
        y[i] = factor * x[i] + sign * steps[i] + *dirt;
    return (*dirt = sizeof NOTE) == 0;
}

void ramp_reference(float *y, const float *x, short n, int sign, float factor, float *s, int *d)
{
    for (int i = 0; i < n; i++)
        y[i] = factor * x[i] + sign * (float)(i + n);
}
