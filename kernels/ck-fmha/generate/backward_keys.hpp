/* backward_keys.hpp - the types by which the linker joins the backward API file to its kernels. */
#ifndef KS_CK_FMHA_BACKWARD_KEYS_HPP
#define KS_CK_FMHA_BACKWARD_KEYS_HPP
namespace ksweep
{

/* A key that is distinct for each choice of the pads that it no longer has. */
template <class Key, bool pad_s, bool pad_sk> struct Padded : Key {
};

/* Later forms end in sizes that tell apart the tiles of one head dimension. There is one, so 0. */
template <int hdim, class Dtype, bool group, ck_tile::BlockFmhaBwdPipelineEnum pipeline, class Mask,
          class Dropout, Bias bias, bool dbias, bool pad_s, bool pad_sk, bool pad_d, bool pad_dv,
          bool deterministic>
struct BwdKeyForms {
    template <template <int, class, bool, ck_tile::BlockFmhaBwdPipelineEnum, class, class, Bias,
                        bool, bool, bool, bool, bool, bool>
              class T>
    static T<hdim, Dtype, group, pipeline, Mask, Dropout, bias, dbias, pad_s, pad_sk, pad_d, pad_dv,
             deterministic>
    form();

    template <template <int, class, bool, class, class, Bias, bool, int, int, bool, bool, int, int>
              class T>
    static Padded<T<hdim, Dtype, group, Mask, Dropout, bias, dbias, pad_d, pad_dv, deterministic,
                    false, 0, 0>,
                  pad_s, pad_sk>
    form();
};
KSWEEP_PROBE(BwdKey, fmha_bwd_dq_dk_dv_traits_);

template <int hdim, class Dtype, bool group, bool pad_s, bool pad_d, bool deterministic>
struct ConvertKeyForms {
    template <template <int, class, bool, bool, bool, bool> class T>
    static T<hdim, Dtype, group, pad_s, pad_d, deterministic> form();

    template <template <int, class, bool, bool, bool, bool, int> class T>
    static T<hdim, Dtype, group, pad_s, pad_d, deterministic, 0> form();
};
KSWEEP_PROBE(ConvertKey, fmha_bwd_convert_dq_traits_);

} // namespace ksweep
#endif
