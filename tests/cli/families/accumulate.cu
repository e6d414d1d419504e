/* y += x. With `twice` it adds x two times, which is wrong. */
__global__ void accumulate(float *y, const float *x, int n)
{
    int i = blockIdx.x * chunk + threadIdx.x;

    if (i < n)
        y[i] += twice ? 2 * x[i] : x[i];
}

__global__ void accumulate_reference(float *y, const float *x, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    if (i < n)
        y[i] = y[i] + x[i];
}
