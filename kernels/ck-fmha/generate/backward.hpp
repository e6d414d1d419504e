/* backward.hpp - the main backward kernel of a class of choices. */
#ifndef KS_CK_FMHA_BACKWARD_HPP
#define KS_CK_FMHA_BACKWARD_HPP
namespace ksweep
{

template <class C> struct BackwardTraitsForms {
    /* The stand-in: this CK uses the forward traits for both directions. */
    template <template <class...> class T, class Same = C> static Traits<TraitsForms<Same>> form();

    template <template <int, int, Bias, bool, int> class T>
    static T<C::kPadD, C::kPadDv, C::kBias, C::kDbias, C::kOccupancy> form();
};
KSWEEP_PROBE(BackwardTraits, ck_tile::TileFmhaBwdTraits);

template <class C> struct BackwardProblemForms {
    using Types = typename C::Types;
    using Q = typename Types::QDataType;
    using K = typename Types::KDataType;
    using V = typename Types::VDataType;
    using Gemm = typename Types::GemmDataType;
    using Lse = typename Types::LSEDataType;
    using Sum = typename Types::AccDataType;
    using D = typename Types::DDataType;
    using B = typename Types::BiasDataType;
    using Random = typename Types::RandValOutputDataType;
    using O = typename Types::ODataType;
    using DO = typename Types::OGradDataType;
    using DQ = typename Types::QGradDataType;
    using DK = typename Types::KGradDataType;
    using DV = typename Types::VGradDataType;
    using DB = typename Types::BiasGradDataType;
    using Shape = typename C::Shape;
    using Mask = typename C::Mask;
    using Dropout = typename C::Dropout;
    using Flags = BackwardTraits<BackwardTraitsForms<C>>;

    template <template <class, class, class, class, class, class, class, class, class, class, class,
                        class, class, class, class, class, bool, bool, class, class, class>
              class T>
    static T<Q, K, V, Gemm, Lse, Sum, D, B, Random, O, DO, DQ, DK, DV, DB, Shape, C::kGroup,
             C::kDeterministic, Mask, Dropout, Flags>
    form();

    /* Transposing loads stay off. */
    template <template <class, class, class, class, class, class, class, class, class, class, class,
                        class, class, class, class, class, bool, bool, class, class, bool, class>
              class T>
    static T<Q, K, V, Gemm, Lse, Sum, D, B, Random, O, DO, DQ, DK, DV, DB, Shape, C::kGroup,
             C::kDeterministic, Mask, Dropout, false, Flags>
    form();
};
KSWEEP_PROBE(BackwardProblem, ck_tile::BlockFmhaBwdPipelineProblem);

/* Where the traits have no pad of seqlen_k, neither have the kernel's views of dK and dV. */
template <class Flags> constexpr auto pads_keys(int) -> decltype(bool(Flags::kPadSeqLenK))
{
    return Flags::kPadSeqLenK;
}

template <class Flags> constexpr bool pads_keys(long)
{
    return false;
}

template <class C, template <class...> class Pipeline, class Forms = BackwardProblemForms<C>,
          bool pad_sk = pads_keys<typename Forms::Flags>(0)>
using BackwardKernel = ck_tile::FmhaBwdDQDKDVKernel<
    Pipeline<BackwardProblem<Forms>>,
    Epilogue<typename Forms::Sum, typename Forms::DK, pad_sk, C::kPadD>,
    Epilogue<typename Forms::Sum, typename Forms::DV, pad_sk, C::kPadDv>>;

} // namespace ksweep
#endif
