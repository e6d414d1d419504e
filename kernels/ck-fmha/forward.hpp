/* forward.hpp - the forward kernel of a class of choices. It follows common.hpp. */
#ifndef KS_CK_FMHA_FORWARD_HPP
#define KS_CK_FMHA_FORWARD_HPP
namespace ksweep
{

template <class C> struct ForwardProblemForms {
    using Types = typename C::Types;
    using Q = typename Types::QDataType;
    using K = typename Types::KDataType;
    using V = typename Types::VDataType;
    using S = typename Types::SaccDataType;
    using Softmax = typename Types::SMPLComputeDataType;
    using B = typename Types::BiasDataType;
    using Random = typename Types::RandValOutputDataType;
    using Lse = typename Types::LSEDataType;
    using P = typename Types::PDataType;
    using Sum = typename Types::OaccDataType;
    using O = typename Types::ODataType;
    using Shape = typename C::Shape;
    using Mask = typename C::Mask;
    using Flags = Traits<TraitsForms<C>>;

    template <template <class, class, class, class, class, class, class, class, class, class, class,
                        class, bool, class, class>
              class T>
    static T<Q, K, V, S, Softmax, B, Random, Lse, P, Sum, O, Shape, C::kGroup, Mask, Flags> form();

    template <template <class, class, class, class, class, class, class, class, class, class, class,
                        class, bool, class, class, class>
              class T>
    static T<Q, K, V, S, Softmax, B, Random, Lse, P, Sum, O, Shape, C::kGroup, PlainSoftmax, Mask,
             Flags>
    form();

    /* Transposing loads stay off. */
    template <template <class, class, class, class, class, class, class, class, class, class, class,
                        class, bool, class, class, bool, class>
              class T>
    static T<Q, K, V, S, Softmax, B, Random, Lse, P, Sum, O, Shape, C::kGroup, PlainSoftmax, Mask,
             false, Flags>
    form();
};
KSWEEP_PROBE(ForwardProblem, ck_tile::BlockFmhaPipelineProblem);

template <class C, template <class...> class Pipeline>
using ForwardKernel = ck_tile::FmhaFwdKernel<
    Pipeline<ForwardProblem<ForwardProblemForms<C>>>,
    Epilogue<typename C::Types::OaccDataType, typename C::Types::ODataType, C::kPadS, C::kPadDv>>;

} // namespace ksweep
#endif
