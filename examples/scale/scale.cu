/* The parameters `unroll` and `chunk` are macros here. A block scales one chunk. */
__global__ void scale(float *__restrict__ y, const float *__restrict__ x, int n)
{
    for (int j = 0; j < unroll; j++) {
        int i = blockIdx.x * chunk + j * (chunk / unroll) + threadIdx.x;

        if (i < n)
            y[i] = 2 * x[i];
    }
}

/* Right for any launch, since it gets that of the first instance. */
__global__ void scale_reference(float *y, const float *x, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        y[i] = 2 * x[i];
}
