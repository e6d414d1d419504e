/* fused_mlp_amd_test.cc - one instance of fused_mlp.cu, emulated as on AMD, against sums in fp64.
 * Prints a line for each case, starting with "ok" or "FAILED". */
#include "emulator.h"
#include "guarded_buffer.h"

/* The two kernels have the same parameters. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define out_type in_type
#define a_is_k_major 1
#define b_is_k_major 1
#include "../../kernels/fused_mlp/fused_mlp.cu"

using namespace ks;

Chunk mlp_shared[65536 / chunk_bytes];

namespace
{

struct Case {
    const char *name;
    int batch, dim, hidden, up_splits, down_splits;
    size_t slack; /* Elements after the up weight alone; one makes its start unaligned. */
};

const Case cases[] = {
    {"one element", 1, 1, 1, 1, 1, 0},
    {"ragged, aligned rows", block_m + 16, block_k + 16, block_n / 2 + 8, 1, 1, 0},
    {"odd sizes", 19, block_k + 7, block_n / 2 + 5, 1, 1, 0},
    {"one unaligned weight", 16, 24, 40, 1, 1, 1},
    {"splits", 17, block_k + 8, block_k + 24, 2, 3, 0},
};

constexpr double ulp = dtype_is_bf16 ? 1.0 / 128 : dtype_is_fp16 ? 1.0 / 1024 : 1e-5;

void fill(Buffer<Element> &matrix, double limit)
{
    for (size_t i = 0; i < matrix.count; i++)
        matrix.data[i] = narrow<Element>(limit * (2 * drand48() - 1));
}

double dot(const Element *a, const Element *b, int count)
{
    double sum = 0;

    for (int i = 0; i < count; i++)
        sum += (double)widen(a[i]) * widen(b[i]);
    return sum;
}

double activate(double x)
{
    return is_gelu ? x / 2 * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)))
                   : x / (1 + exp(-x));
}

bool is_close(Element found, double expected)
{
    return fabs(widen(found) - expected) <= 1e-5 + ulp * fabs(expected);
}

/* Returns what went wrong, or NULL. */
const char *check(const Case &c, bool backwards)
{
    const size_t batch = c.batch, dim = c.dim, hidden = c.hidden;
    const unsigned up_tiles = cdiv(batch, block_m) * cdiv(2 * hidden, block_n);
    const unsigned down_tiles = cdiv(batch, block_m) * cdiv(dim, block_n);
    const unsigned up_blocks = up_tiles * c.up_splits, down_blocks = down_tiles * c.down_splits;
    Buffer<Element> y(batch * dim), x(batch * dim), h(batch * hidden);
    Buffer<Element> gate(hidden * dim), up(hidden * dim, c.slack), down(dim * hidden);
    Buffer<float> partials((up_blocks > down_blocks ? up_blocks : down_blocks) * block_m * block_n);
    Buffer<int> arrivals(up_tiles > down_tiles ? up_tiles : down_tiles);
    const auto launch = [&](decltype(fused_mlp) kernel, unsigned blocks) {
        emulate_grid(blocks, block_threads, backwards, [&] {
            kernel(y.data, x.data, gate.data, up.data, down.data, batch, dim, hidden, c.up_splits,
                   c.down_splits, h.data, partials.data, arrivals.data);
        });
    };

    fill(x, 1);
    fill(gate, 3 / sqrt(dim));
    fill(up, 3 / sqrt(dim));
    fill(down, sqrt(3.0 / hidden));
    memset(arrivals.data, 0, arrivals.count * sizeof(int));
    launch(fused_mlp, up_blocks);
    launch(fused_mlp_down, down_blocks);
    if (!y.guards_are_intact() || !h.guards_are_intact() || !partials.guards_are_intact())
        return "wrote outside a buffer";
    for (size_t i = 0; i < h.count; i++) {
        const Element *row = x.data + i / hidden * dim;
        const size_t weight = i % hidden * dim;

        if (!is_close(h.data[i], activate(dot(row, gate.data + weight, dim)) *
                                     dot(row, up.data + weight, dim)))
            return "wrong h";
    }
    for (size_t i = 0; i < y.count; i++)
        if (!is_close(y.data[i],
                      dot(h.data + i / dim * hidden, down.data + i % dim * hidden, hidden)))
            return "wrong y";
    return NULL;
}

} // namespace

int main()
{
    for (const Case &shape : cases) {
        const char *problem = check(shape, (&shape - cases) % 2);

        if (problem)
            printf("FAILED %s: %s\n", shape.name, problem);
        else
            printf("ok %s\n", shape.name);
    }
    return 0;
}
