#include <unistd.h>

#include <algorithm>

#include "timing.h"

constexpr double SAMPLE_US = 200;
constexpr int SAMPLES = 25;

__global__ void read_all(const uint4 *data, size_t count, unsigned *never)
{
    unsigned sum = 0;

    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        sum += data[i].x ^ data[i].y ^ data[i].z ^ data[i].w;
    if (sum == 1)
        *never = sum;
}

/* Long enough for the host to queue a sample. */
__global__ void hold()
{
    for (long long start = clock64(); clock64() - start < 1000000;)
        ;
}

static double sample_us(void (*call)(int copy), int calls, cudaStream_t stream)
{
    static uint4 *flush;
    static int cache_bytes;
    static cudaEvent_t start, stop;
    float ms = 0;

    if (!flush) {
        cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, 0);
        cudaMalloc(&flush, 2 * cache_bytes);
        cudaMemsetAsync(flush, 0, 2 * cache_bytes, stream);
        cudaEventCreate(&start);
        cudaEventCreate(&stop);
    }
    read_all<<<1024, 256, 0, stream>>>(flush, 2 * cache_bytes / sizeof *flush, &flush->x);
    hold<<<1, 1, 0, stream>>>();
    cudaEventRecord(start, stream);
    for (int copy = 0; copy < calls; copy++)
        call(copy);
    cudaEventRecord(stop, stream);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&ms, start, stop);
    usleep(2e3 * ms);
    return 1e3 * ms / calls;
}

double median_us(void (*call)(int copy), cudaStream_t stream)
{
    double times_us[SAMPLES];

    sample_us(call, 1, stream);
    int calls = std::clamp(int(SAMPLE_US / sample_us(call, 1, stream) + 0.5), 1, MOST_COPIES);

    for (double &time_us : times_us)
        time_us = sample_us(call, calls, stream);
    std::sort(times_us, times_us + SAMPLES);
    return times_us[SAMPLES / 2];
}
