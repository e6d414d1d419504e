/* The do-it-yourself peer: one instance as a program that prints its time in microseconds. */
#include <cstdio>
#include <cstdlib>

#include "stencil.cu"

static __global__ void fill(float *data, int count)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        data[i] = (float)(i * 2654435761U >> 8) / (1 << 24);
}

int main()
{
    const int size = 4096, pixels = (size + WIDTH - 1) * (size + WIDTH - 1), calls = 7;
    const dim3 block(block_size_x, block_size_y);
    const dim3 grid(size / (block_size_x * tile_x), size / (block_size_y * tile_y));
    float *memory, ms = 0;
    cudaEvent_t start, stop;

    cudaMalloc(&memory, 3 * pixels * sizeof(float));
    fill<<<1024, 256>>>(memory, 3 * pixels);
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    for (int call = 0; call <= calls; call++) {
        if (call == 1)
            cudaEventRecord(start);
        stencil<<<grid, block>>>(memory, memory + pixels, memory + 2 * pixels, size);
    }
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&ms, start, stop);
    printf("%g\n", 1e3 * ms / calls);
    return cudaGetLastError() == cudaSuccess ? EXIT_SUCCESS : EXIT_FAILURE;
}
