/* problem.h - the kernels' arguments, where a tensor's rows lie, and which keys a query sees. */
#ifndef KS_ATTENTION_PROBLEM_H
#define KS_ATTENTION_PROBLEM_H
#include "../common/row_math.h"

#define KS_COMMON_PARAMETERS                                                                     \
    ks::Element *o, const ks::Element *q, const ks::Element *k, const ks::Element *v, int batch, \
        int heads, int kv_heads, int seq_len, int kv_len, int head_dim, int v_dim, float scale,  \
        float *scratch
#define KS_COMMON_ARGUMENTS \
    o, q, k, v, batch, heads, kv_heads, seq_len, kv_len, head_dim, v_dim, scale, scratch

#if wgmma
#include "../common/hopper.h"
#define KS_MAP(name) const __grid_constant__ ks::TensorMap name
#else
#define KS_MAP(name) ks::UnusedMap
#endif

#define KS_GPU_PARAMETERS                                                           \
    KS_COMMON_PARAMETERS, int tile_tokens, int tile_heads, int splits, int section, \
        unsigned *drawn, KS_MAP(o_map), KS_MAP(q_map), KS_MAP(k_map), KS_MAP(v_map)
#define KS_GPU_ARGUMENTS KS_COMMON_ARGUMENTS, tile_tokens, tile_heads, splits, section, drawn

namespace ks
{

struct UnusedMap {
    char zeros[128];
};

/* A row is one token of one head. */
struct Rows {
    int heads, tokens;

    KS_DEVICE int head_step() const
    {
        return tokens_are_outer ? 1 : tokens;
    }

    KS_DEVICE int token_step() const
    {
        return tokens_are_outer ? heads : 1;
    }

    KS_DEVICE i64 at(int sequence, int head, int token) const
    {
        return (i64)sequence * heads * tokens + (i64)head * head_step() + (i64)token * token_step();
    }
};

/* family.yaml says what each member means. Those after `scratch` are only for GPUs. */
struct Problem {
    Element *o;
    const Element *q, *k, *v;
    int batch, heads, kv_heads, seq_len, kv_len, head_dim, v_dim;
    float scale;
    float *scratch;
    int tile_tokens = 0, tile_heads = 0, splits = 0, section = 0;
    unsigned *drawn = nullptr;

    /* How many heads share each head of keys and values. */
    KS_DEVICE int group() const
    {
        return heads / kv_heads;
    }

    KS_DEVICE Rows query_rows() const
    {
        return {heads, seq_len};
    }

    KS_DEVICE Rows key_rows() const
    {
        return {kv_heads, kv_len};
    }

    KS_DEVICE i64 output_rows() const
    {
        return (i64)batch * heads * seq_len;
    }

    /* A query sees the keys before this one, which may be 0 or less. */
    KS_DEVICE int keys_seen_by(int token) const
    {
        return is_causal ? token + 1 + (kv_len - seq_len) : kv_len;
    }
};

/* Where a running maximum of scores starts. It is finite, so that a row that has seen no key has
 * weights of 0 and not NaN. */
constexpr float lowest_peak = -largest_float;

/* What turns a row's weighted values into their mean. A row with no keys gives zeros. */
KS_DEVICE float normaliser(float total)
{
    return total == 0 ? 0 : inverse(total);
}

} // namespace ks
#endif
