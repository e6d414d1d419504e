/* y = 2 x + 1 in tiles of 8 x 32, by one kernel or by two. */
enum { NONE, FIRST_NEVER_WAITS, SECOND_NEVER_WAITS, READS_ONE_TILE_EARLY, WRITES_EARLY };

struct alignas(64) Map {
    unsigned char bytes[128];
};

#if __CUDA_ARCH__ >= 900
#define BY_VALUE const __grid_constant__ Map

static __device__ void follow(bool waits)
{
    asm volatile("griddepcontrol.launch_dependents;");
    if (waits)
        asm volatile("griddepcontrol.wait;" : : : "memory");
}

static __device__ int cluster_blocks()
{
    int blocks;

    asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(blocks));
    return blocks;
}

static __device__ float load_by_map(const Map &map)
{
    __shared__ __align__(1024) float tile[8][32];
    __shared__ unsigned long long barrier;
    unsigned to = __cvta_generic_to_shared(tile), flag = __cvta_generic_to_shared(&barrier);

    if (!threadIdx.x && !threadIdx.y)
        asm volatile("{ .reg .pred done;\n"
                     "mbarrier.init.shared.b64 [%1], 1;\n"
                     "fence.proxy.async;\n"
                     "mbarrier.arrive.expect_tx.shared.b64 _, [%1], 1024;\n"
                     "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                     " [%0], [%2, {%3, %4}], [%1];\n"
                     "again: mbarrier.try_wait.parity.shared.b64 done, [%1], 0;\n"
                     "@!done bra again; }"
                     :
                     : "r"(to), "r"(flag), "l"(&map), "r"(32 * blockIdx.x), "r"(8 * blockIdx.y)
                     : "memory");
    __syncthreads();
    return tile[threadIdx.y][threadIdx.x ^ 4 * threadIdx.y];
}
#else
#define BY_VALUE const Map
#define follow(waits)
#define cluster_blocks() 1
#define load_by_map(map) 0.0f
#endif

#define PARAMETERS                                                                           \
    float *y, const float *x, float *half_way, BY_VALUE x_map, BY_VALUE half_way_map, int m, \
        int n, int tma, int split, int blocks

/* -1 outside the matrix. */
static __device__ int own_element(int m, int n)
{
    int row = 8 * blockIdx.y + threadIdx.y, column = 32 * blockIdx.x + threadIdx.x;

    return row < m && column < n ? row * n + column : -1;
}

__global__ void twice(PARAMETERS)
{
    int at = own_element(m, n);
    bool is_early = fault == READS_ONE_TILE_EARLY && !blockIdx.x && !blockIdx.y;
    float value = is_early && at >= 0 ? ((const volatile float *)x)[at] : 0;

    follow(fault != FIRST_NEVER_WAITS);
    if (!is_early)
        value = tma ? load_by_map(x_map) : at >= 0 ? x[at] : 0;
    value = 2 * value + cluster_blocks() - blocks;
    if (at >= 0)
        (split ? half_way : y)[at] = value + !split;
}

__global__ void add_one(PARAMETERS)
{
    int at = own_element(m, n);

    if (fault == WRITES_EARLY && at >= 0)
        y[at] = 1;
    follow(fault != SECOND_NEVER_WAITS);

    float value = tma ? load_by_map(half_way_map) : at >= 0 ? half_way[at] : 0;
    if (at >= 0)
        y[at] = value + (fault == WRITES_EARLY ? ((volatile float *)y)[at] : 1);
}

__global__ void reference(PARAMETERS)
{
    for (int at = blockIdx.x * blockDim.x + threadIdx.x; at < m * n; at += gridDim.x * blockDim.x)
        y[at] = 2 * x[at] + 1;
}
