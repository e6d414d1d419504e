/* instance.hip - the parameters, as the choices that compose.hpp takes. */
struct Choices {
    using Input = ck_tile::ck_input;
    using Output = ck_tile::ck_output;
    using LayoutA = ck_tile::tensor_layout::gemm::ck_a_layout;
    using LayoutB = ck_tile::tensor_layout::gemm::ck_b_layout;
    using LayoutC = ck_tile::tensor_layout::gemm::RowMajor;
    using TileShape =
        ck_tile::TileGemmShape<ck_tile::sequence<tile_m, tile_n, tile_k>,
                               ck_tile::sequence<warp_m, warp_n, warp_k>,
                               ck_tile::sequence<warp_tile_m, warp_tile_n, warp_tile_k>>;
    using TilePartitioner = ck_tile::GemmSpatiallyLocalTilePartitioner<TileShape, 8, 4>;
    template <class Problem> using Pipeline = ck_tile::ck_pipeline<Problem>;
    template <class Problem> using BasePipeline = ck_tile::ck_base_pipeline<Problem>;

    static constexpr ksweep::Scheduler Schedule = ksweep::Scheduler::ck_scheduler;
    static constexpr bool kPadM = pad_m, kPadN = pad_n, kPadK = pad_k;
    static constexpr bool DoubleSmemBuffer = double_buffered, UsePersistentKernel = persistent;
    static constexpr int BlocksPerCu = k_block_per_cu;

    /* Last, since it may read the other members at once. */
    template <ksweep::Operation operation> using Epilogue = ksweep::ck_epilogue<Choices, operation>;
};

int gemm(void *c, const void *a, const void *b, int m, int n, int k, int splits, hipStream_t stream)
{
    return ksweep::gemm<Choices, may_split>(c, a, b, m, n, k, splits, stream);
}
