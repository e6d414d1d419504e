/* planted.cu - y = 2 x, with the fault that gives the status `expected`. */
enum { ok, wrong, crash, timeout };

struct alignas(16) Four {
    float at[4];
};

__global__ void doubled(Four *y, const Four *x, int count)
{
    int own = blockIdx.x * blockDim.x + threadIdx.x;
    Four four = x[own];

    for (float &value : four.at)
        value *= 2;
    if (expected == wrong && own == count / 12)
        four.at[1] += 0.001F;
    y[own] = four;
    if (expected == crash && !own)
#ifdef __HIP__
        __builtin_trap();
#else
        __trap();
#endif
    /* Some tens of seconds, so that it ends even where a driver cannot stop it. */
    volatile float *first = y->at;
    for (int i = 0; expected == timeout && !own && i < 1 << 26; i++)
        *first = *first + 1;
}

__global__ void doubled_reference(float *y, const float *x, int count)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        y[i] = x[i] + x[i];
}
