__global__ void stencil_reference(float *out, const float *in, const float *filter, int size)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    float sum = 0;

    for (int tap = 0; tap < 15 * 15; tap++)
        sum += filter[tap] * in[(y + tap / 15) * (size + 14) + x + tap % 15];
    out[y * size + x] = sum;
}
