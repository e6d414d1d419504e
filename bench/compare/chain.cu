#define STEPS 100

__global__ void chain(float *y, const float *x, int n, int passes, float one)
{
    int i = blockIdx.x * threads + threadIdx.x;

    if (i >= n)
        return;
    float value = x[i];
#pragma unroll 1
    for (int pass = 0; pass < passes; pass++)
#pragma unroll
        for (int step = 0; step < STEPS; step++)
            value = fmaf(value, one, 0.0f);
    y[i] = value;
}

__global__ void chain_reference(float *y, const float *x, int n, int, float)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    if (i < n)
        y[i] = x[i];
}
