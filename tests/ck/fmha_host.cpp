/* Runs the host's side of the FMHA code against real CK headers: the API files, with kernels that
 * only note their keys, and the sweep's arguments and masks beside CK's own. Prints what it finds.
 * Compiled twice, since CK's forward and backward headers exclude each other. */
#include <cstdio>
#include <string>

extern "C" hipError_t hipPeekAtLastError()
{
    return hipSuccess;
}

template <class... Flags> static void note(const char *kernel, int hdim, Flags... flags)
{
    printf(" %s%d:", kernel, hdim);
    (printf("%d", int(flags)), ...);
}

template <class Function, class Traits, class Arguments>
static void call(const char *label, Function *function, const Traits &t, const Arguments &a)
{
    printf("%s", label);
    puts(function(t, a, {}) < 0 ? " refused" : "");
}

#ifdef BACKWARD
#include "fmha_bwd_api.cpp"

template <class K, class>
void fmha_bwd_dot_do_o_oneshot_(const ck_tile::stream_config &, fmha_bwd_args)
{
    note("dot", K::HDim, K::kPadS, K::kPadDv);
}

template <class Key, bool pad_s, bool pad_sk>
static void note_main(ksweep::Padded<Key, pad_s, pad_sk>)
{
    note("main", 0, pad_s, pad_sk);
}

template <class K, class>
void fmha_bwd_dq_dk_dv_oneshot_(const ck_tile::stream_config &, fmha_bwd_args)
{
    note_main(K{});
}

template <int hdim, class Dtype, bool group, bool pad_s, bool pad_d, bool deterministic>
static void
note_convert(fmha_bwd_convert_dq_traits_<hdim, Dtype, group, pad_s, pad_d, deterministic, 0>)
{
    note("convert", hdim, pad_s, pad_d);
}

template <class K, class>
void fmha_bwd_convert_dq_oneshot_(const ck_tile::stream_config &, fmha_bwd_args)
{
    note_convert(K{});
}

int main()
{
    for (int length : {128, 96, 70}) {
        fmha_bwd_args a{};

        a.seqlen_q = a.seqlen_k = length;
        a.hdim_q = a.hdim_v = length == 70 ? 48 : 64;
        call("bwd", fmha_bwd<2>, fmha_bwd_traits{a.hdim_q, a.hdim_v, "fp16"}, a);
    }
}
#else
#include "fmha_fwd_api.cpp"
#include "fmha_fwd_splitkv_api.cpp"

#include "kernels/ck-fmha/prelude.hpp"

#define KS_DEVICE static
#define KS_LOAD(buffer, index) 0.0
#include "kernels/ck-fmha/plain_attention.h"

template <class K, class> float fmha_fwd_(const ck_tile::stream_config &, fmha_fwd_args)
{
    note("fwd", K::HDim, K::kPadS, K::kPadSK, K::kPadD, K::kPadDv);
    return 0;
}

template <class K, class>
void fmha_fwd_splitkv_oneshot_(const ck_tile::stream_config &, fmha_fwd_splitkv_args)
{
    note("split", K::HDim, K::kPadS, K::kPadSK, K::kPadD, K::kPadDv);
}

template <class K, class>
void fmha_fwd_splitkv_combine_oneshot_(const ck_tile::stream_config &, fmha_fwd_splitkv_args)
{
    note("combine", K::HDim, K::kPadS, K::kPadDv, K::kStoreLse);
}

template <class Traits, class Arguments>
static std::pair<Traits, Arguments> request(int hdim, int length)
{
    Traits t{hdim, hdim, "fp16", false, true};
    Arguments a{};

    a.seqlen_q = a.seqlen_k = length;
    a.hdim_q = a.hdim_v = hdim;
    return {t, a};
}

static void dispatch()
{
    for (auto [hdim, length] :
         {std::pair{64, 128}, {40, 100}, {60, 128}, {256, 128}, {200, 128}, {300, 128}}) {
        auto [t, a] = request<fmha_fwd_traits, fmha_fwd_args>(hdim, length);

        call(std::to_string(hdim).c_str(), fmha_fwd, t, a);
    }

    auto [capped, plain] = request<fmha_fwd_traits, fmha_fwd_args>(64, 128);
    capped.has_logits_soft_cap = true;
    call("cap", fmha_fwd, capped, plain);
    for (int splits : {1, 128, 129}) {
        auto [t, a] = request<fmha_fwd_splitkv_traits, fmha_fwd_splitkv_args>(64, 127 + splits);

        a.num_splits = splits;
        t.has_lse = splits > 1;
        call("splitkv", fmha_fwd_splitkv, t, a);
    }
}

template <bool group, bool row_major, ksweep::Bias bias> struct Choices {
    using Types = ksweep::SumsInFloat<ck_tile::half_t>;
    using Warps = ck_tile::sequence<4, 1, 1>;
    using Tile = ck_tile::sequence<32, 32, 16>;
    using Shape = ck_tile::TileFmhaShape<ck_tile::sequence<128, 64, 32, 64, 32, 64>, Warps, Tile,
                                         Warps, Tile, row_major>;
    using Mask = ck_tile::SimplifiedGenericAttentionMask<true>;
    static constexpr bool kGroup = group, kPadS = true, kPadSK = true, kPadD = true, kPadDv = true;
    static constexpr bool kDbias = false, kLse = true, kDropout = false, kSquant = false;
    static constexpr auto kBias = bias;
    static constexpr int kOccupancy = -1;
};

/* The members, without the padding between them. */
template <class Struct> static std::string text_of(const Struct &value)
{
    std::string text;
    auto append = [&](auto... arguments) {
        char line[512];

        snprintf(line, sizeof line, arguments..., "");
        text += line;
    };

    __builtin_dump_struct(&value, append);
    return text;
}

/* The strides are worked out by hand from the layouts in attention.h. */
template <bool group, bool row_major, ksweep::Bias bias> static void compare_arguments()
{
    using Kernel =
        ksweep::ForwardKernel<Choices<group, row_major, bias>, ck_tile::BlockFmhaPipelineQRKSVS>;
    static float f[7];
    static int starts[2];
    const ks_attention p = {f,
                            f + 1,
                            f + 2,
                            f + 3,
                            f + 4,
                            f + 5,
                            f + 6,
                            starts,
                            starts + 1,
                            3,
                            4,
                            2,
                            5,
                            7,
                            64,
                            10,
                            KS_MASK_BOTTOM_RIGHT,
                            6,
                            1};
    fmha_fwd_args a{p.q,       p.k,        p.v, bias == ksweep::Bias::ALIBI ? p.slopes : p.biases,
                    nullptr,   p.log_sums, p.o, p.starts_q,
                    p.starts_k};

    std::tie(a.batch, a.nhead_q, a.nhead_k, a.seqlen_q, a.seqlen_k, a.hdim_q, a.hdim_v) =
        std::tuple{3, 4, 2, 5, 7, 64, 10};
    std::tie(a.batch_stride_q, a.stride_q, a.nhead_stride_q) = std::tuple{1280, 256, 64};
    std::tie(a.batch_stride_k, a.stride_k, a.nhead_stride_k) = std::tuple{896, 128, 64};
    std::tie(a.batch_stride_v, a.stride_v, a.nhead_stride_v) =
        row_major ? std::tuple{140, 20, 10} : std::tuple{7, 21, 210};
    std::tie(a.batch_stride_o, a.stride_o, a.nhead_stride_o) = std::tuple{200, 40, 10};
    std::tie(a.batch_stride_lse, a.nhead_stride_lse) = std::tuple{5, 15};
    if (bias != ksweep::Bias::ALIBI)
        std::tie(a.batch_stride_bias, a.nhead_stride_bias, a.stride_bias) = std::tuple{140, 35, 7};
    std::tie(a.mask_type, a.window_size_left, a.window_size_right) = std::tuple{2, 6, 1};
    a.scale_s = 0.125;

    auto [theirs, grid] = fmha_fwd_create_kargs_and_grids<Kernel>(a);
    auto ours = ksweep::arguments_for<Kernel>(p);
    if (group) /* the kernel sets them */
        ours.seqlen_q = ours.seqlen_k = -1;
    puts(text_of(ours) == text_of(theirs) ? "same arguments"
                                          : (text_of(ours) + text_of(theirs)).c_str());
}

static void compare_masks()
{
    const float slope = 0.5;
    int differences = 0;

    for (int form = 0; form < 2 * 2 * 4 * 4; form++) {
        ks_attention p{};
        const auto corner = ck_tile::GenericAttentionMaskEnum(p.mask = 1 + form % 2);

        std::tie(p.seqlen_q, p.seqlen_k) = form / 2 % 2 ? std::pair{5, 8} : std::pair{8, 5};
        std::tie(p.window_left, p.window_right) = std::pair{form / 4 % 4 - 1, form / 16 - 1};
        std::tie(p.bias, p.slopes) = std::pair{KS_BIAS_ALIBI, &slope};

        auto mask = ck_tile::make_generic_attention_mask_from_lr_window<
            ck_tile::SimplifiedGenericAttentionMask<true>>(
            p.window_left, p.window_right, p.seqlen_q, p.seqlen_k, p.mask == KS_MASK_TOP_LEFT);
        auto alibi = ck_tile::make_alibi_from_lr_mask<float, true>(
            slope, p.window_left, p.window_right, p.seqlen_q, p.seqlen_k, corner);
        for (int i = 0; i < p.seqlen_q; i++) {
            for (int j = 0; j < p.seqlen_k; j++) {
                float score = 0;

                alibi.update(score, i, j);
                differences += mask.IsOutOfBound(i, j) == is_visible(&p, {0, i, 0}, j) ||
                               score != bias_of(&p, {0, i, 0}, j);
            }
        }
    }
    printf("%d scores differ\n", differences);
}

int main()
{
    dispatch();
    compare_arguments<false, true, ksweep::Bias::ELEMENTWISE_BIAS>();
    compare_arguments<false, false, ksweep::Bias::ALIBI>();
    compare_arguments<true, false, ksweep::Bias::NO_BIAS>();
    compare_masks();
}
#endif
