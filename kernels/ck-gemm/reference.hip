/* reference.hip - C = A B with sums in fp64, and none of CK's code or number formats. */
#include "../support/element.h"

namespace
{

constexpr ks_format fp16_format = {KS_IEEE, 2, 10}, bf16_format = {KS_IEEE, 2, 7};
constexpr ks_format fp8_e4m3_format = {KS_FINITE, 1, 3}, fp8_e4m3fnuz_format = {KS_FNUZ, 1, 3};
constexpr ks_format fp8_e5m2_format = {KS_IEEE, 1, 2}, fp8_e5m2fnuz_format = {KS_FNUZ, 1, 2};

/* A thread sums a square of C with this side, to decode each input fewer times. */
constexpr int side = 4, threads = 256;

/* The element at `step` along k of one of an operand's `lines`; 0 beyond the last line. */
__device__ double element(const void *operand, bool is_k_major, long long line, long long lines,
                          long long step, long long k)
{
    constexpr ks_format format = input_format;

    if (line >= lines)
        return 0;
    return ks_decode_element(
        format, ks_load(operand, format.bytes, is_k_major ? line * k + step : step * lines + line));
}

__global__ void __launch_bounds__(threads)
    multiply(void *c, const void *a, const void *b, long long m, long long n, long long k)
{
    constexpr ks_format format = output_format;
    const long long square = (long long)blockIdx.x * threads + threadIdx.x,
                    across = (n + side - 1) / side;
    const long long row = square / across * side, column = square % across * side;
    double sums[side][side] = {};

    for (long long step = 0; step < k && row < m; step++) {
        double left[side], right[side];

        for (int i = 0; i < side; i++) {
            left[i] = element(a, a_is_k_major, row + i, m, step, k);
            right[i] = element(b, b_is_k_major, column + i, n, step, k);
        }
        for (int i = 0; i < side; i++)
            for (int j = 0; j < side; j++)
                sums[i][j] += left[i] * right[j];
    }
    for (int i = 0; i < side; i++)
        for (int j = 0; j < side; j++)
            if (row + i < m && column + j < n)
                ks_store(c, format.bytes, (row + i) * n + column + j,
                         ks_encode_element(format, sums[i][j]));
}

} // namespace

int gemm_reference(void *c, const void *a, const void *b, long long m, long long n, long long k,
                   int, hipStream_t stream)
{
    const long long squares = ((m + side - 1) / side) * ((n + side - 1) / side);
    void *arguments[] = {&c, &a, &b, &m, &n, &k};

    return hipLaunchKernel((const void *)multiply, dim3((squares + threads - 1) / threads),
                           dim3(threads), arguments, 0, stream);
}
