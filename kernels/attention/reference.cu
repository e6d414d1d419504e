/* reference.cu - attention in fp64, as two tiled products. A double holds the weights as they are,
 * so nothing is subtracted from the scores or rescaled. */
#include "../common/wave.h"
#include "problem.h"

namespace ks
{

/* A block is side x side threads. It takes `span` queries, with `span` keys at a time, for `slice`
 * columns of the output. */
constexpr int side = 16, reach = 4, span = side * reach, slice = 2 * span;

struct Staged {
    double a[span][side + 1], b[slice][side + 1], weights[span][span + 1];
    i64 rows[span];
    int seen[span];
};

/* e^x to a float's precision, over a double's range. */
KS_DEVICE double wide_exponential(double x)
{
    const double exponent = x * 1.4426950408889634, whole = rint(exponent);

    return exp2f((float)(exponent - whole)) * bit_cast<double>(((i64)whole + 1023) << 52);
}

/* Adds a(row, i) b(i, column) over `depth`. A thread's rows and columns lie `side` apart. */
template <int Wide, class A, class B>
KS_DEVICE void add_products(double (&sums)[reach][Wide], int depth, A a, B b, Staged &staged)
{
    const int x = threadIdx.x % side, y = threadIdx.x / side;

    for (int first = 0; first < depth; first += side) {
        __syncthreads();
        for (int i = 0; i < reach; i++)
            staged.a[y + i * side][x] = first + x < depth ? a(y + i * side, first + x) : 0;
        for (int j = 0; j < Wide; j++)
            staged.b[y + j * side][x] = first + x < depth ? b(first + x, y + j * side) : 0;
        __syncthreads();
#pragma unroll 2
        for (int step = 0; step < side; step++)
#pragma unroll
            for (int i = 0; i < reach * Wide; i++)
                sums[i / Wide][i % Wide] +=
                    staged.a[y + i / Wide * side][step] * staged.b[x + i % Wide * side][step];
    }
}

/* A key head's queries count through its heads, and then through the tokens. This works out those
 * from `top`, for the columns from `left`. */
KS_DEVICE void attend_plainly(const Problem &p, int sequence, int kv_head, i64 top, int left,
                              Staged &staged)
{
    const int x = threadIdx.x % side, y = threadIdx.x / side, group = p.group();
    const int count = lesser<i64>(span, (i64)group * p.seq_len - top);
    double sums[reach][slice / side] = {}, totals[reach] = {};

    if (threadIdx.x < span) {
        const i64 query = top + lesser<int>(threadIdx.x, count - 1);

        staged.rows[threadIdx.x] =
            p.query_rows().at(sequence, kv_head * group + query % group, query / group);
        staged.seen[threadIdx.x] = p.keys_seen_by(query / group);
    }
    __syncthreads();
    for (int first = 0; first < staged.seen[span - 1]; first += span) {
        const auto of_key = [&](const Element *tensor, int width, int key, int column) {
            const i64 row = p.key_rows().at(sequence, kv_head, first + key);

            return first + key < p.kv_len && column < width ? widen(tensor[row * width + column])
                                                            : 0;
        };
        double scores[reach][reach] = {};

        add_products(
            scores, p.head_dim,
            [&](int row, int i) { return widen(p.q[staged.rows[row] * p.head_dim + i]); },
            [&](int i, int key) { return of_key(p.k, p.head_dim, key, i); }, staged);
#pragma unroll
        for (int i = 0; i < reach * reach; i++) {
            const int row = y + i / reach * side, key = x + i % reach * side;
            const double weight = wide_exponential(scores[i / reach][i % reach] * p.scale);

            staged.weights[row][key] = first + key < staged.seen[row] ? weight : 0;
            totals[i / reach] += staged.weights[row][key];
        }
        add_products(
            sums, span, [&](int row, int key) { return staged.weights[row][key]; },
            [&](int key, int column) { return of_key(p.v, p.v_dim, key, left + column); }, staged);
    }
#pragma unroll
    for (int i = 0; i < reach; i++) {
        const int row = y + i * side;
        const double total = wave_reduce<side>(totals[i], Sum());

#pragma unroll
        for (int j = 0; j < slice / side; j++)
            if (row < count && left + x + j * side < p.v_dim)
                p.o[staged.rows[row] * p.v_dim + left + x + j * side] =
                    narrow<Element>(total == 0 ? 0 : sums[i][j] / total);
    }
}

} // namespace ks

KS_KERNEL(ks::side *ks::side) attention_reference(KS_GPU_PARAMETERS)
{
    using namespace ks;
    extern __shared__ Staged reference_shared[];
    const unsigned slices = cdiv(v_dim, slice);
    const unsigned tiles = ((i64)heads / kv_heads * seq_len + span - 1) / span;
    const unsigned key_head = blockIdx.x / slices / tiles;

    attend_plainly({KS_GPU_ARGUMENTS}, key_head / kv_heads, key_head % kv_heads,
                   (i64)(blockIdx.x / slices % tiles) * span, blockIdx.x % slices * slice,
                   *reference_shared);
}
