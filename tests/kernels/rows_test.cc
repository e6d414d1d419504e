/* rows_test.cc - one instance of a row operator against its reference, also on values that a sweep
 * does not draw. It is emulated as on AMD, or is the CPU's version if `row_threads` is 0. */
#if row_threads
#define cluster_limit 8
#include "emulator.h"

#include "../../kernels/common/row_kernel.cu"
#else
#define lanes 16
#include "../../kernels/common/row_kernel.cc"
#endif

#include "reference.h"
#include "row_operands.h"

#include <type_traits>

namespace
{

struct Values {
    float (*at)(float along, i64 row); /* `along` runs from 0 to 1 in a row */
    float absolute;                    /* the error allowed beside a rounding */
};

/* No two parts of a row have the same mean or maximum. */
const Values rising = {[](float along, i64 row) { return uniform() + (row % 2 ? -6 : 6) * along; },
                       dtype_is_fp16 || column_vectors == 2 || !maps_rows ? 4e-6f : 0};
const Values far_from_zero = {[](float, i64) { return 1000 + 8 * uniform(); },
                              column_vectors == 2 ? 2e-4f : 1e-7f};
/* Like padding. The mean must be exact, since nothing but epsilon divides its error. */
const Values constant = {[](float, i64 row) { return 1000.1f * (row + 1); }, rising.absolute};
/* Whole chunks, threads and splits see nothing but -inf, and so does all of row 2. */
const Values masked = {
    [](float along, i64 row) { return along < 0.9f || row == 2 ? -infinity() : uniform(); }, 1e-7f};
const Values one_nan = {
    [](float along, i64 row) { return row == 1 && along == 0.5f ? 0 * infinity() : uniform(); },
    4e-6f};

constexpr int per_load = is_row_major ? 16 / sizeof(Element) : 1;
constexpr int span = tile_length   ? tile_length
                     : row_threads ? row_threads * loads * per_load
                                   : 64 * 16 * loads;
constexpr int many = is_row_major ? 3 : 8, brief = tile_length ? span - 2 : 104;

const struct Case {
    const char *name;
    int rows, length, splits;
    int x_slack, y_slack; /* Elements after each matrix, which shift its start. */
    const Values &values;
} cases[] = {
    {"one element", 1, 1, 1, 0, 0, rising},
    {"short rows in several blocks", row_threads < 32 || !is_row_major ? 600 : 7, 3, 1, 0, 0,
     rising},
    {"one whole round", many, span, 1, 0, 0, rising},
    {"odd sizes", 9, span / 2 + 3, 1, 0, 0, rising},
    {"several rounds", many, 2 * span + 41, 1, 0, 0, rising},
    {"unaligned buffers", many, brief, 1, 1, 1, rising},
    {"buffers aligned differently", many, brief, 1, 3, 0, rising},
    {"uneven splits", many, 4 * span + 41, 3, 0, 0, rising},
    {"splits of odd sizes", 5, span + 1, 2, 0, 0, rising},
    {"more splits than chunks", 2, 5, 8, 0, 0, rising},
    {"a large mean", many, span + 200, 2, 0, 0, far_from_zero},
    {"-inf", many, 2 * span + 41, 2, 0, 0, masked},
    {"-inf in one round", many, brief, 1, 0, 0, masked},
    {"NaN", many, brief, 1, 0, 0, one_nan},
    {"constant rows", many, span - 1, 1, 0, 0, constant},
};

using Output = std::remove_pointer_t<decltype(Operator::y)>;

#if row_threads
/* As row_family.yaml launches it. Returns whether it kept within its scratch. */
bool launch(const Operator &op, const Case &shape, bool backwards)
{
    constexpr int threads = block_threads;
    constexpr int team_rows = tile_length ? loads * per_chunk / span : is_row_major ? 1 : per_chunk;
    constexpr int block_rows = threads / row_threads * team_rows;
    const int splits = is_row_major && row_threads < threads ? 1 : shape.splits;
    const unsigned row_blocks = cdiv(shape.rows, block_rows), blocks = row_blocks * splits;
    const Extent extent = {shape.rows, shape.length};
    Buffer<Summary> partials(splits > 1 ? blocks * block_rows : 0);

    emulate_grid(blocks, threads, backwards,
                 [&] { first_pass(op, extent, splits, partials.data); });
    if (splits > 1)
        emulate_grid(maps_rows ? blocks : row_blocks, threads, backwards,
                     [&] { second_pass(op, extent, splits, partials.data); });
    return partials.guards_are_intact();
}
#else
bool launch(const Operator &op, const Case &shape, bool)
{
    run(op, shape.rows, shape.length);
    return true;
}
#endif

struct Problem {
    const Case &shape;
    const size_t count = (size_t)shape.rows * shape.length;
    Buffer<Element> matrix{count, (size_t)shape.x_slack};
    Buffer<Element> weights{(size_t)shape.length}, biases{(size_t)shape.length, 1};
    Buffer<i64> row_labels{(size_t)shape.rows};

    /* The names are those of any family's KS_OPERANDS. */
    Operator writing(Output *y, const Element *x) const
    {
        __attribute__((unused)) const Element *logits = x, *weight = weights.data,
                                              *bias = biases.data;
        __attribute__((unused)) const i64 *labels = row_labels.data;
        __attribute__((unused)) const float epsilon = 1e-3f;
        __attribute__((unused)) Output *losses = y;

        return KS_OPERATOR;
    }
};

bool is_right(const Case &shape, bool backwards)
{
    Problem p{shape};
    const size_t outputs = maps_rows ? p.count : shape.rows;
    Buffer<Output> found(outputs, shape.y_slack), expected(outputs);
    double slot;

    fill_uniform(p.weights);
    fill_uniform(p.biases);
    for (int index = 0; index < shape.rows; index++) {
        const Row row = {index, {shape.rows, shape.length}, 0, 1, &slot};

        for (int column = 0; column < shape.length; column++)
            p.matrix.data[row.offset(column)] =
                to_element(shape.values.at((float)column / shape.length, index));
        p.row_labels.data[index] = index == 3   ? -100
                                   : index == 4 ? shape.length
                                                : shape.length - 1 - rand() % shape.length / 16;
        reference_row(p.writing(expected.data, p.matrix.data), row);
    }

    /* The backward run is also in place. */
    const void *x = maps_rows && backwards
                        ? memcpy(found.data, p.matrix.data, outputs * sizeof(Output))
                        : p.matrix.data;
    /* A sum's error grows with its terms, whatever they add up to. */
    const float terms = maps_rows || summary_floats > 1 ? 1 : __builtin_sqrtf(shape.length);
    return launch(p.writing(found.data, (const Element *)x), shape, backwards) &&
           agree(found, expected, shape.values.absolute * terms);
}

} // namespace

int main()
{
    for (const Case &shape : cases) {
        if (one_round && shape.length > span)
            continue;
        printf("%s %s\n", is_right(shape, false) && is_right(shape, true) ? "ok" : "FAILED",
               shape.name);
        fflush(stdout);
    }
    return 0;
}
