/* attention_amd_test.cc - one instance of attention.cu, emulated as on AMD, against the definition.
 * Prints a line for each case, starting with "ok" or "FAILED". */
#include "emulator.h"
#include "guarded_buffer.h"

#include "../../kernels/attention/attention.cu"

using namespace ks;

constexpr int lds_bytes = 65536;
constexpr int used_bytes = block_n * (head_tile + value_tile) * sizeof(Element);
static_assert(used_bytes <= lds_bytes, "the instance does not fit in LDS");

extern "C" {
Chunk attention_shared[lds_bytes / chunk_bytes];
}

namespace
{

constexpr int short_by = chunked ? 8 : 3;

struct Case {
    const char *name;
    int batch, heads, kv_heads, seq_len, kv_len, head_dim, v_dim;
    int tile_tokens, tile_heads, splits, section;
    float scale;
    float limit = 1; /* of queries and keys */
};

const Case cases[] = {
    {"one key", 1, 1, 1, 1, 1, 8, 8, 1, 1, 1, 1, 1},
    {"whole tiles", 1, 1, 1, block_m, 2 * block_n, head_tile, value_tile, block_m, 1, 1, 1, 0.25f},
    {"ragged sides", 1, 2, 1, 19, block_n + 5, head_tile - short_by, value_tile - short_by, 16, 2,
     1, 1, 0.25f},
    {"queries before every key", 1, 1, 1, 21, 9, 16, 16, 8, 1, 2, 1, 1},
    {"a group over two tiles, in uneven sections", 2, 6, 2, 3, 5, 16, 8, 2, 2, 1, 3, 1},
    {"decoding with split keys", 1, 4, 1, 2, 3 * block_n + 1, 24, 16, 2, 4, 3, 1, 0.5f},
    {"more shares than one batch", 1, 1, 1, 1, 17 * block_n, 8, 8, 1, 1, 18, 1, 1},
    {"two slices of values", 1, 1, 1, 3, block_n + 1, 8, value_tile + 8, 3, 1, 2, 1, 1},
    {"scores beyond a float's exponents", 1, 1, 1, 5, 2 * block_n, 16, 8, 5, 1, 1, 1, 64},
    {"scores of billions", 1, 1, 1, 5, 3 * block_n, 16, 8, 5, 1, 2, 1, 1, 32768},
};

struct Operands {
    const Case &c;
    const size_t rows = (size_t)c.batch * c.heads * c.seq_len;
    const size_t keys = (size_t)c.batch * c.kv_heads * c.kv_len;
    Buffer<Element> o{rows * c.v_dim}, q{rows * c.head_dim};
    Buffer<Element> k{keys * c.head_dim}, v{keys * c.v_dim};
    Buffer<float> scratch{c.splits > 1 ? rows *c.splits *(2 + c.v_dim) : 0};
};

void fill(Buffer<Element> &tensor, float limit)
{
    for (size_t i = 0; i < tensor.count; i++)
        tensor.data[i] = narrow<Element>(limit * (rand() % 33 / 16.0f - 1));
}

/* Returns whether every block kept to the LDS that family.yaml asks for. */
bool launch(Operands &x, bool backwards)
{
    const Case &c = x.c;
    const unsigned tasks = c.batch * c.kv_heads * cdiv(c.heads / c.kv_heads, c.tile_heads) *
                           cdiv(c.seq_len, c.tile_tokens) * cdiv(c.v_dim, value_tile) * c.splits;
    const auto run = [&](decltype(attention) kernel, unsigned blocks, unsigned threads) {
        emulate_grid(blocks, threads, backwards, [&] {
            kernel(x.o.data, x.q.data, x.k.data, x.v.data, c.batch, c.heads, c.kv_heads, c.seq_len,
                   c.kv_len, c.head_dim, c.v_dim, c.scale, x.scratch.data, c.tile_tokens,
                   c.tile_heads, c.splits, c.section, nullptr, {}, {}, {}, {});
        });
    };
    char *lds = (char *)attention_shared;

    memset(lds, nan_byte, lds_bytes);
    run(attention, tasks, block_threads);
    if (c.splits > 1)
        run(attention_join, cdiv(x.o.count, join_threads * join_columns), join_threads);
    return is_all_nan_bytes(lds + used_bytes, lds + lds_bytes);
}

size_t row_at(int heads, int tokens, int sequence, int head, int token)
{
    return tokens_are_outer ? (sequence * tokens + token) * heads + head
                            : (sequence * heads + head) * tokens + token;
}

bool row_is_right(const Operands &x, int sequence, int head, int token)
{
    const Case &c = x.c;
    const size_t row = row_at(c.heads, c.seq_len, sequence, head, token);
    const int hidden = is_causal ? c.seq_len - 1 - token : 0;
    const double tolerance = dtype_is_bf16 ? 1.0 / 128 : dtype_is_fp16 ? 1.0 / 1024 : 2e-5;
    double sums[value_tile + 8] = {}, total = 0, peak = -INFINITY;

    for (int key = 0; key < c.kv_len - hidden; key++) {
        const size_t at = row_at(c.kv_heads, c.kv_len, sequence, head * c.kv_heads / c.heads, key);
        double score = 0;

        for (int i = 0; i < c.head_dim; i++)
            score += widen(x.q.data[row * c.head_dim + i]) * widen(x.k.data[at * c.head_dim + i]);

        const double top = fmax(peak, score), weight = exp((score - top) * c.scale);
        const double shrink = exp((peak - top) * c.scale);
        peak = top;
        total = total * shrink + weight;
        for (int i = 0; i < c.v_dim; i++)
            sums[i] = sums[i] * shrink + weight * widen(x.v.data[at * c.v_dim + i]);
    }
    for (int i = 0; i < c.v_dim; i++)
        if (!(fabs(widen(x.o.data[row * c.v_dim + i]) - (total ? sums[i] / total : 0)) < tolerance))
            return false;
    return true;
}

/* Returns what went wrong, or NULL. */
const char *check(const Case &c, bool backwards)
{
    Operands x{c};

    fill(x.q, c.limit);
    fill(x.k, c.limit);
    fill(x.v, 1);
    if (!launch(x, backwards))
        return "wrote past its LDS";
    if (!x.o.guards_are_intact() || !x.scratch.guards_are_intact())
        return "wrote outside a buffer";
    for (int head = 0; head < c.batch * c.heads; head++)
        for (int token = 0; token < c.seq_len; token++)
            if (!row_is_right(x, head / c.heads, head % c.heads, token))
                return "wrong output";
    return NULL;
}

} // namespace

int main()
{
    for (const Case &c : cases) {
        const char *problem = check(c, false);

        if (problem || (problem = check(c, true)))
            printf("FAILED %s: %s\n", c.name, problem);
        else
            printf("ok %s\n", c.name);
        fflush(stdout);
    }
    return 0;
}
