/* The reference on the host, one GPU thread after another. It must give the exact product of small
 * integers, which the operands' codes below stand for in FNUZ E4M3. */
#include <cstdio>
#include <vector>

#define __global__
#define __device__
#define __launch_bounds__(threads)
using hipStream_t = void *;
static struct dim3 {
    dim3(long long size = 0) : x(size)
    {
    }
    long long x;
} blockIdx, threadIdx;
static int hipLaunchKernel(const void *, dim3, dim3, void **, int, hipStream_t);

#define input_format fp8_e4m3fnuz_format
#define output_format fp16_format
#include "kernels/ck-gemm/reference.hip"

static int hipLaunchKernel(const void *, dim3 grid, dim3 block, void **arguments, int, hipStream_t)
{
    const auto pointer = [&](int i) { return *(void **)arguments[i]; };
    const auto size = [&](int i) { return *(long long *)arguments[i]; };

    for (blockIdx.x = 0; blockIdx.x < grid.x; blockIdx.x++)
        for (threadIdx.x = 0; threadIdx.x < block.x; threadIdx.x++)
            multiply(pointer(0), pointer(1), pointer(2), size(3), size(4), size(5));
    return 0;
}

int main()
{
    constexpr int m = 70, n = 67, k = 9, guard = 0x1234;
    const unsigned char codes[] = {0xc8, 0xc0, 0x00, 0x40, 0x48, 0x4c, 0x50}; /* -2 to 4 */
    std::vector<unsigned char> a(m * k), b(k * n);
    std::vector<unsigned short> c(m * n + 1, guard);
    const auto left = [](int row, int step) { return (row * 3 + step * step) % 7; };
    const auto right = [](int step, int column) { return (step * 5 + column / 2) % 7; };
    int wrong = 0;

    for (int step = 0; step < k; step++) {
        for (int row = 0; row < m; row++)
            a[a_is_k_major ? row * k + step : step * m + row] = codes[left(row, step)];
        for (int column = 0; column < n; column++)
            b[b_is_k_major ? column * k + step : step * n + column] = codes[right(step, column)];
    }
    gemm_reference(c.data(), a.data(), b.data(), m, n, k, 1, nullptr);
    for (int i = 0; i < m * n; i++) {
        int sum = 0;

        for (int step = 0; step < k; step++)
            sum += (left(i / n, step) - 2) * (right(step, i % n) - 2);
        wrong += ks_decode_element(fp16_format, c[i]) != sum;
    }
    printf("%d wrong\n", wrong + (c.back() != guard));
}
