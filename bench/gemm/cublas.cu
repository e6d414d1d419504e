/* cuBLAS as a library artifact, so that it is verified and timed exactly as gemm's instances are.
 */
#include <cublas_v2.h>
#include <cuda_bf16.h>

typedef __nv_bfloat16 bf16;

/* C[m, n] = A[m, k] B[n, k]^T, all row-major: to column-major BLAS that is C^T = B A^T. */
int vendor_gemm(bf16 *c, const bf16 *a, const bf16 *b, int m, int n, int k, void *workspace,
                long long workspace_bytes, cudaStream_t stream)
{
    static cublasHandle_t handle;
    const float one = 1, zero = 0;

    if (!handle && cublasCreate(&handle))
        return 1;
    cublasSetStream(handle, stream);
    cublasSetWorkspace(handle, workspace, workspace_bytes);
    cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
    return cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, n, m, k, &one, b, CUDA_R_16BF, k, a,
                        CUDA_R_16BF, k, &zero, c, CUDA_R_16BF, n, CUBLAS_COMPUTE_32F,
                        CUBLAS_GEMM_DEFAULT);
}

static __global__ void plain_kernel(bf16 *c, const bf16 *a, const bf16 *b, int m, int n, int k)
{
    long long row = blockIdx.y * blockDim.y + threadIdx.y,
              col = blockIdx.x * blockDim.x + threadIdx.x;
    double sum = 0;

    if (row >= m || col >= n)
        return;
    for (int i = 0; i < k; i++)
        sum += (double)__bfloat162float(a[row * k + i]) * __bfloat162float(b[col * k + i]);
    c[row * n + col] = __double2bfloat16(sum);
}

void plain_gemm(bf16 *c, const bf16 *a, const bf16 *b, int m, int n, int k, void *, long long,
                cudaStream_t stream)
{
    plain_kernel<<<dim3((n + 3) / 4, (m + 31) / 32), dim3(4, 32), 0, stream>>>(c, a, b, m, n, k);
}
