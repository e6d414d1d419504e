/* y[i] = the sum over t of weights[t] * x[i + t]. Parameters arrive as macros. */
#define TAPS 33
#define SPAN (block_size_x * tile)

__constant__ float weights[TAPS];

__global__ void smooth(float *y, const float *x, const float *unused_weights, int n)
{
    const int first = blockIdx.x * SPAN;
#if staged
    __shared__ float window[SPAN + TAPS - 1];

    for (int i = threadIdx.x; i < SPAN + TAPS - 1 && first + i < n + TAPS - 1; i += block_size_x)
        window[i] = x[first + i];
    __syncthreads();
#else
    const float *window = x + first;
#endif
    for (int i = threadIdx.x; i < SPAN && first + i < n; i += block_size_x) {
        float sum = 0;

#pragma unroll loop_unroll_factor_taps
        for (int t = 0; t < TAPS; t++)
            sum += weights[t] * window[i + t];
        y[first + i] = sum;
    }
}
