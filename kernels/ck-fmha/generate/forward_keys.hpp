/* forward_keys.hpp - the types by which the linker joins a forward API file to its kernels. */
#ifndef KS_CK_FMHA_FORWARD_KEYS_HPP
#define KS_CK_FMHA_FORWARD_KEYS_HPP
namespace ksweep
{

/* The keys of the forward and the split kernel, which differ in what the first flags mean. */
template <int hdim, class Dtype, bool group, int bm0, int bn0, int bk0, int bn1, int bk1,
          int bk0max, bool row_major, ck_tile::BlockFmhaPipelineEnum pipeline, class Mask,
          Bias bias, bool... flags>
struct KeyForms {
    using Pipeline = ck_tile::BlockFmhaPipelineEnum;

    /* `added` are the flags that came at the end together with the soft cap. */
    template <bool... added> struct With {
        template <template <int, class, bool, int, int, int, int, int, int, bool, Pipeline, class,
                            Bias, bool...>
                  class T>
        static T<hdim, Dtype, group, bm0, bn0, bk0, bn1, bk1, bk0max, row_major, pipeline, Mask,
                 bias, flags...>
        form();

        template <template <int, class, bool, int, int, int, int, int, int, bool, Pipeline, bool,
                            class, Bias, bool...>
                  class T>
        static T<hdim, Dtype, group, bm0, bn0, bk0, bn1, bk1, bk0max, row_major, pipeline, false,
                 Mask, bias, flags..., added...>
        form();
    };
};
KSWEEP_PROBE(FwdKeyOf, fmha_fwd_traits_);
KSWEEP_PROBE(SplitKeyOf, fmha_fwd_splitkv_traits_);

template <class Forms> using FwdKey = FwdKeyOf<typename Forms::template With<false>>;
template <class Forms> using SplitKey = SplitKeyOf<typename Forms::template With<>>;

} // namespace ksweep
#endif
