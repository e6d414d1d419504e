/* split.hpp - the main split-KV kernel of a class of choices. */
#ifndef KS_CK_FMHA_SPLIT_HPP
#define KS_CK_FMHA_SPLIT_HPP
namespace ksweep
{

template <class C, bool uneven, bool merge> struct SplitTraitsForms {
    template <template <bool, bool, bool, bool, Bias, bool, bool, bool, bool, bool, int> class T>
    static T<C::kPadS, C::kPadSK, C::kPadD, C::kPadDv, C::kBias, false, true, C::kSquant, C::kPaged,
             uneven, -1>
    form();

    template <template <bool, bool, bool, bool, Bias, bool, bool, bool, bool, bool, bool, int>
              class T>
    static T<C::kPadS, C::kPadSK, C::kPadD, C::kPadDv, C::kBias, false, true, C::kSquant, C::kPaged,
             uneven, merge, -1>
    form();

    template <template <bool, bool, bool, bool, bool, Bias, bool, bool, bool, bool, bool, bool, int>
              class T>
    static T<C::kPadS, C::kPadSK, C::kPadD, C::kPadDv, false, C::kBias, false, true, C::kSquant,
             C::kPaged, uneven, merge, -1>
    form();
};
KSWEEP_PROBE(SplitTraits, ck_tile::TileFmhaFwdSplitKVTraits);

template <class C, class Flags> struct SplitProblemForms {
    using Types = typename C::Types;
    using Sum = typename Types::OaccDataType;

    template <template <class, class, class, class, class, class, class, class, class, class, class,
                        bool, class...>
              class T,
              class... Rest>
    using Apply = T<typename Types::QDataType, typename Types::KDataType, typename Types::VDataType,
                    typename Types::SaccDataType, typename Types::SMPLComputeDataType,
                    typename Types::BiasDataType, typename Types::LSEDataType,
                    typename Types::PDataType, Sum, Sum, typename C::Shape, C::kGroup, Rest...>;

    template <template <class, class, class, class, class, class, class, class, class, class, class,
                        bool, class, class>
              class T>
    static Apply<T, typename C::Mask, Flags> form();

    template <template <class, class, class, class, class, class, class, class, class, class, class,
                        bool, class, class, class>
              class T>
    static Apply<T, PlainSoftmax, typename C::Mask, Flags> form();
};
KSWEEP_PROBE(SplitProblem, ck_tile::BlockFmhaFwdSplitKVPipelineProblem);

/* The epilogue is told of no pads: they would select raw stores, which CK has found to corrupt
 * partial results. The output's view is padded all the same. */
template <class C, bool uneven, bool merge,
          class Forms = SplitProblemForms<C, SplitTraits<SplitTraitsForms<C, uneven, merge>>>>
using SplitKernel =
    ck_tile::FmhaFwdSplitKVKernel<ck_tile::BlockFmhaFwdSplitKVPipelineQRKSVS<SplitProblem<Forms>>,
                                  Epilogue<typename Forms::Sum, typename Forms::Sum, false, false>>;

} // namespace ksweep
#endif
