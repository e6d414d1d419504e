/* attention.cc - O = softmax(scale Q K^T) V on one CPU core, a block of keys at a time. family.yaml
 * gives the macros and sizes the scratch.
 *
 * Queries lie along the lanes of vectors, so the softmax needs nothing across lanes, and keys and
 * values need only widening. A panel of queries shares each widened block. */
#include "../common/cpu_vector.h"
#include "problem.h"

namespace ks
{
namespace
{

constexpr int tile_queries = tile_vectors * vector_lanes;
static_assert(block_n % tile_rows == 0, "tiles must divide a block of keys");

typedef float Line[tile_queries]; /* One number for each query of a tile. */

struct KeyHead {
    int sequence, head;
};

i64 padded_v_dim(const Problem &p)
{
    return (i64)(p.v_dim + tile_rows - 1) / tile_rows * tile_rows;
}

/* c[i] = c[i] * keep + the sum of a[i * row_step + j * depth_step] * b[j], for tile_rows lines.
 * With no `keep`, c is only written. Kept out of line so that the loop has every register. */
__attribute__((noinline)) WHOLE_VECTORS void multiply(Line *c, const float *keep, const float *a,
                                                      i64 row_step, i64 depth_step, const Line *b,
                                                      i64 depth)
{
    constexpr int count = tile_rows * tile_vectors;
    vector sums[count] = {}, *to = (vector *)c;

    for (i64 j = 0; j < depth; j++, a += depth_step) {
#pragma GCC unroll 64
        for (int i = 0; i < count; i++)
            sums[i] += a[i / tile_vectors * row_step] * ((const vector *)b[j])[i % tile_vectors];
    }
#pragma GCC unroll 64
    for (int i = 0; i < count; i++)
        to[i] = keep ? to[i] * ((const vector *)keep)[i % tile_vectors] + sums[i] : sums[i];
}

/* A key head's queries count through its heads, and then through the tokens. */
class Tile
{
  public:
    /* Takes the queries from `top`, and repeats the last in lanes that are left over. */
    void begin(const Problem &p, KeyHead of, i64 top, float *memory)
    {
        const int group = p.group();

        queries = (Line *)memory;
        sums = queries + p.head_dim;
        count = (int)lesser(tile_queries, (i64)group * p.seq_len - top);
        for (int j = 0; j < tile_queries; j++) {
            const i64 query = top + lesser(j, count - 1);
            const int token = (int)(query / group), head = of.head * group + (int)(query % group);

            rows[j] = p.query_rows().at(of.sequence, head, token);
            seen[j] = p.keys_seen_by(token);
            peaks[j] = lowest_peak;
            totals[j] = 0;
            for (int i = 0; i < p.head_dim; i++)
                queries[i][j] = widen(p.q[rows[j] * p.head_dim + i]) * (p.scale * log2_e);
        }
        __builtin_memset(sums, 0, padded_v_dim(p) * sizeof(Line));
    }

    int key_end() const
    {
        return seen[tile_queries - 1];
    }

    void add_block(const Problem &p, const float *keys, const float *values, int first)
    {
        const i64 depth = lesser(block_n, key_end() - first), width = padded_v_dim(p);
        alignas(64) Line scores[block_n], shrink;

        for (i64 i = 0; i < depth; i += tile_rows)
            multiply(scores + i, nullptr, keys + i * p.head_dim, p.head_dim, 1, queries,
                     p.head_dim);
        for (int j = 0; j < tile_queries && seen[j] < first + depth; j++)
            for (int i = seen[j] > first ? seen[j] - first : 0; i < depth; i++)
                scores[i][j] = -infinity();
        weigh(scores, depth, shrink);
        for (i64 i = 0; i < width; i += tile_rows)
            multiply(sums + i, shrink, values + i, 1, width, scores, depth);
    }

    void store(const Problem &p) const
    {
        for (int j = 0; j < count; j++)
            for (int i = 0; i < p.v_dim; i++)
                p.o[rows[j] * p.v_dim + i] = to_element(sums[i][j] * normaliser(totals[j]));
    }

  private:
    /* Turns scores into weights, and says by how much each query's earlier sums shrink. Unrolling
     * the loops over queries would keep GCC from vectorising them. */
    WHOLE_VECTORS void weigh(Line *__restrict scores, i64 depth, float *__restrict shrink)
    {
        Line tops, added = {};

        __builtin_memcpy(tops, peaks, sizeof tops);
        for (i64 i = 0; i < depth; i++) {
#pragma GCC unroll 1
            for (int j = 0; j < tile_queries; j++)
                tops[j] = larger(scores[i][j], tops[j]);
        }
        for (i64 i = 0; i < depth; i++) {
#pragma GCC unroll 1
            for (int j = 0; j < tile_queries; j++)
                added[j] += scores[i][j] = power_of_two(scores[i][j] - tops[j]);
        }
#pragma GCC unroll 1
        for (int j = 0; j < tile_queries; j++) {
            shrink[j] = power_of_two(peaks[j] - tops[j]);
            totals[j] = totals[j] * shrink[j] + added[j];
            peaks[j] = tops[j];
        }
    }

    Line *queries, *sums; /* head_dim lines, and the padded v_dim */
    i64 rows[tile_queries];
    int seen[tile_queries], count;
    Line peaks, totals;
};

/* Widens a block of keys or values into rows of `pitch`, padded with zeros. */
void widen_block(const Problem &p, float *__restrict to, i64 pitch, const Element *tensor,
                 i64 width, KeyHead of, int first)
{
    for (int key = first; key < first + block_n; key++, to += pitch) {
        const i64 start = p.key_rows().at(of.sequence, of.head, key) * width;
        const i64 count = key < p.kv_len ? width : 0;

        for (i64 i = 0; i < count; i++)
            to[i] = widen(tensor[start + i]);
        for (i64 i = count; i < pitch; i++)
            to[i] = 0;
    }
}

void attend_panel(const Problem &p, KeyHead of, i64 top, i64 queries)
{
    const i64 width = padded_v_dim(p), count = (queries + tile_queries - 1) / tile_queries;
    float *keys = p.scratch + (p.head_dim + width) * panel_tiles * tile_queries;
    float *values = keys + (i64)block_n * p.head_dim;
    Tile tiles[panel_tiles];

    for (i64 i = 0; i < count; i++)
        tiles[i].begin(p, of, top + i * tile_queries,
                       p.scratch + (p.head_dim + width) * i * tile_queries);
    for (int first = 0; first < tiles[count - 1].key_end(); first += block_n) {
        widen_block(p, keys, p.head_dim, p.k, p.head_dim, of, first);
        widen_block(p, values, width, p.v, p.v_dim, of, first);
        for (i64 i = 0; i < count; i++)
            if (first < tiles[i].key_end())
                tiles[i].add_block(p, keys, values, first);
    }
    for (i64 i = 0; i < count; i++)
        tiles[i].store(p);
}

} // namespace
} // namespace ks

extern "C" void attention(KS_COMMON_PARAMETERS)
{
    using namespace ks;
    constexpr int panel_queries = panel_tiles * tile_queries;
    const Problem p = {KS_COMMON_ARGUMENTS};
    const i64 queries = (i64)p.group() * seq_len;

    for (int sequence = 0; sequence < batch; sequence++)
        for (int head = 0; head < kv_heads; head++)
            for (i64 top = 0; top < queries; top += panel_queries)
                attend_panel(p, {sequence, head}, top, lesser(panel_queries, queries - top));
}
