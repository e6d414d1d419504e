/* A 15 x 15 filter over an image with a border of 7. Each thread makes tile_x by tile_y pixels.
 * With `staged` a block reads its part of the image through shared memory, whose rows `padded`
 * keeps in different banks. */
#define WIDTH 15
#define SPAN_X (block_size_x * tile_x + WIDTH - 1)
#define SPAN_Y (block_size_y * tile_y + WIDTH - 1)

extern "C" __global__ void __launch_bounds__(block_size_x *block_size_y)
    stencil(float *__restrict__ out, const float *__restrict__ in, const float *__restrict__ filter,
            int size)
{
    int pitch = size + WIDTH - 1;
    int left = blockIdx.x * block_size_x * tile_x, top = blockIdx.y * block_size_y * tile_y;
    float sums[tile_y][tile_x] = {};

#if staged
    __shared__ float part[SPAN_Y][SPAN_X + padded];

    for (int y = threadIdx.y; y < SPAN_Y; y += block_size_y)
        for (int x = threadIdx.x; x < SPAN_X; x += block_size_x)
            part[y][x] = in[(top + y) * pitch + left + x];
    __syncthreads();
#define PIXEL(y, x) part[y][x]
#else
#define PIXEL(y, x) in[(top + (y)) * pitch + left + (x)]
#endif

#pragma unroll
    for (int dy = 0; dy < WIDTH; dy++)
#pragma unroll
        for (int dx = 0; dx < WIDTH; dx++)
#pragma unroll
            for (int y = 0; y < tile_y; y++)
#pragma unroll
                for (int x = 0; x < tile_x; x++)
                    sums[y][x] +=
                        filter[dy * WIDTH + dx] *
                        PIXEL(threadIdx.y * tile_y + y + dy, threadIdx.x + x * block_size_x + dx);
#pragma unroll
    for (int y = 0; y < tile_y; y++)
#pragma unroll
        for (int x = 0; x < tile_x; x++)
            out[(top + threadIdx.y * tile_y + y) * size + left + threadIdx.x + x * block_size_x] =
                sums[y][x];
}
