/* instance.hip - one forward kernel. It is compiled after prelude.hpp, in a namespace of its own.
 */

struct Choices {
    using Types =
        ksweep::SumsInFloat<std::conditional_t<dtype_is_bf16, ck_tile::bf16_t, ck_tile::half_t>>;
    using Shape = shape_type;
    using Mask = mask_class;
    static constexpr bool kGroup = mode_is_group;
    static constexpr bool kPadS = pad_s, kPadSK = pad_sk, kPadD = pad_d, kPadDv = pad_dv;
    static constexpr auto kBias = bias_value;
    static constexpr bool kDbias = false, kLse = kernel_lse, kDropout = false, kSquant = false;
    static constexpr int kOccupancy = -1;
};

/* A type of this namespace, so that no other instance has the same GPU symbol. */
struct Kernel : ksweep::ForwardKernel<Choices, pipeline_template> {
};

int attention(KS_ATTENTION_PARAMETERS, hipStream_t stream)
{
    return ksweep::launch<Kernel>(KS_ATTENTION_FROM_PARAMETERS, stream);
}
