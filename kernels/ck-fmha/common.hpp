/* common.hpp - what all of CK's attention kernels need. It follows ../ck/probe.hpp. */
#ifndef KS_CK_FMHA_COMMON_HPP
#define KS_CK_FMHA_COMMON_HPP

/* Lookup reaches these only where CK lacks the name. */
namespace ksweep_stand_ins
{
template <unsigned, bool> struct ComposedAttention;
template <class...> struct TileFmhaBwdTraits;
template <class> struct FmhaFwdTilePartitioner;
enum class BlockFmhaBwdPipelineEnum { KRKTRVR_IGLP, KRKTRVR };
} // namespace ksweep_stand_ins

namespace ck_tile
{
using namespace ksweep_stand_ins;
}

static_assert(std::is_same_v<ck_tile::FmhaFwdTilePartitioner<void>,
                             ksweep_stand_ins::FmhaFwdTilePartitioner<void>>,
              "this CK is too old for ksweep's attention kernels; use one of 2025 or later");

namespace ksweep
{

using Bias = ck_tile::BlockAttentionBiasEnum;
using PlainSoftmax = ck_tile::ComposedAttention<0, CK_TILE_FMHA_FWD_FAST_EXP2>;

template <class From, class To, bool pad_rows, bool pad_columns>
using Epilogue =
    ck_tile::Default2DEpilogue<ck_tile::Default2DEpilogueProblem<From, To, pad_rows, pad_columns>>;

/* The last parameter ranks the two. The second states no return type, since working that out would
 * compile the kernel once more, with a wrong bound, where the first applies. */
template <class Kernel, class Arguments>
auto launcher(dim3 grid, Arguments arguments, int)
    -> decltype(ck_tile::make_kernel<Kernel::kBlockSize, Kernel::kBlockPerCu>(Kernel{}, grid, grid,
                                                                              0, arguments))
{
    return ck_tile::make_kernel<Kernel::kBlockSize, Kernel::kBlockPerCu>(
        Kernel{}, grid, Kernel::BlockSize(), 0, arguments);
}

template <class Kernel, class Arguments> auto launcher(dim3 grid, Arguments arguments, long)
{
    return ck_tile::make_kernel<Kernel::kBlockPerCu>(Kernel{}, grid, Kernel::BlockSize(), 0,
                                                     arguments);
}

/* C is a kernel's choices, as static members. Later forms add a soft cap, which stays off. */
template <class C> struct TraitsForms {
    template <template <bool, bool, bool, bool, Bias, bool, bool, bool, bool, int> class T>
    static T<C::kPadS, C::kPadSK, C::kPadD, C::kPadDv, C::kBias, C::kDbias, C::kLse, C::kDropout,
             C::kSquant, C::kOccupancy>
    form();

    template <template <bool, bool, bool, bool, bool, Bias, bool, bool, bool, bool, int, bool>
              class T>
    static T<C::kPadS, C::kPadSK, C::kPadD, C::kPadDv, false, C::kBias, C::kDbias, C::kLse,
             C::kDropout, C::kSquant, C::kOccupancy, false>
    form();
};
KSWEEP_PROBE(Traits, ck_tile::TileFmhaTraits);

} // namespace ksweep
#endif
