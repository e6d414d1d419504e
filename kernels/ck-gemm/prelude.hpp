/* prelude.hpp - a launcher with none of CK's benchmark harness. */
#include "../ck/probe.hpp"
#include "ck.hpp"

#include "compose.hpp"

#include "cshuffle.hpp"
#include "default.hpp"

namespace ksweep
{

/* Any choices will do to find, before the first instance, that CK's form is unknown. */
struct AnyChoices {
    using Input = ck_tile::fp16_t;
    using Output = Input;
    using LayoutA = ck_tile::tensor_layout::gemm::RowMajor;
    using LayoutB = LayoutA;
    using LayoutC = LayoutA;
    using TileShape =
        ck_tile::TileGemmShape<ck_tile::sequence<64, 64, 64>, ck_tile::sequence<2, 2, 1>,
                               ck_tile::sequence<16, 16, 16>>;
    static constexpr bool kPadM = false, kPadN = false, kPadK = false, DoubleSmemBuffer = false,
                          UsePersistentKernel = false;
    static constexpr Scheduler Schedule = Scheduler::Intrawave;
};
using KnownForms =
    std::tuple<Problem<ProblemForms<AnyChoices, true, Tail::Full>>,
               CShuffle<AnyChoices, Operation::set>, Default<AnyChoices, Operation::set>>;

/* CK's own entry would be compiled a second time to size a persistent grid, and its name would not
 * tell whose it is. */
template <class C, class Gemm, class Arguments>
__global__ void __launch_bounds__(Gemm::GemmPipeline::BlockSize, C::BlocksPerCu)
    entry([[maybe_unused]] Arguments arguments)
{
#ifdef __HIP_DEVICE_COMPILE__
    Gemm{}(arguments);
#endif
}

/* As many blocks as the device holds at once; 0, which fails the launch, if it does not say. */
inline int resident_blocks(const void *kernel, int threads)
{
    int device = 0, units = 0, blocks = 0;

    (void)hipGetDevice(&device);
    (void)hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, device);
    (void)hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, 0);
    return units * blocks;
}

enum Outcome { LAUNCHED, REFUSED_BY_CK, REFUSED_BY_HIP };

template <class C, class Gemm> Outcome launch(const ck_tile::GemmHostArgs &args, hipStream_t stream)
{
    auto arguments = Gemm::MakeKernelArgs(args);
    const void *kernel = reinterpret_cast<const void *>(entry<C, Gemm, decltype(arguments)>);
    static const dim3 block = Gemm::BlockSize();
    dim3 grid = Gemm::GridSize(args.M, args.N, args.k_batch);
    void *pointers[] = {&arguments};

    if (!Gemm::IsSupportedArgument(arguments))
        return REFUSED_BY_CK;
    if constexpr (C::UsePersistentKernel) {
        static const int blocks = resident_blocks(kernel, block.x);

        grid = dim3(blocks);
    }
    /* The splits add to C, so clearing it is part of their cost. */
    if (args.k_batch > 1 &&
        hipMemsetAsync(args.e_ptr, 0, sizeof(typename C::Output) * args.M * args.N, stream) !=
            hipSuccess)
        return REFUSED_BY_HIP;
    return hipLaunchKernel(kernel, grid, block, pointers, 0, stream) == hipSuccess ? LAUNCHED
                                                                                   : REFUSED_BY_HIP;
}

template <class C, bool splits_compiled>
int gemm(void *c, const void *a, const void *b, int m, int n, int k, int splits, hipStream_t stream)
{
    using Rows = ck_tile::tensor_layout::gemm::RowMajor;
    const ck_tile::GemmHostArgs args(a, b, c, splits, m, n, k,
                                     std::is_same_v<typename C::LayoutA, Rows> ? k : m,
                                     std::is_same_v<typename C::LayoutB, Rows> ? n : k, n);
    Outcome outcome = REFUSED_BY_CK;

    try {
        choose_kernel<C, splits_compiled>(
            args, [&](auto kernel) { outcome = launch<C, decltype(kernel)>(args, stream); });
    } catch (const std::logic_error &) {
        /* The pipeline has no kernel for this number of loops. */
    }
    return outcome;
}

} // namespace ksweep
