/* rotary_embedding_test.cc - one instance against its reference. It is emulated as on AMD, or is
 * the CPU's version if `thread_pairs` is 0. */
#if thread_pairs
#include "emulator.h"

#include "../../kernels/rotary_embedding/rotary_embedding.cu"
#else
/* As in a sweep, where GCC may load an element again after it has stored a result. */
#ifndef __clang__
#pragma GCC optimize("O3", "fp-contract=fast")
#endif
#define tile_positions 4
#define tile_pairs 64
#include "../../kernels/rotary_embedding/rotary_embedding.cc"
#endif

#include "../../kernels/rotary_embedding/reference.h"
#include "row_operands.h"

namespace
{

const struct Case {
    const char *name;
    int planes, seq_len, head_dim;
    int slack; /* Elements after x; one makes its start unaligned. */
} cases[] = {
    {"one element", 1, 1, 1, 0},
    {"whole runs", 8, 9, 128, 0},
    {"a last group of planes", 5, 3, 32, 0},
    {"no whole runs", 3, 7, 18, 0},
    {"an odd head", 3, 5, 37, 0},
    {"an unaligned x", 2, 3, 32, 1},
};

bool is_right(const Case &shape, bool is_in_place)
{
    const size_t count = shape.planes * shape.seq_len * shape.head_dim;
    const size_t angles = shape.seq_len * (shape.head_dim / 2);
    Buffer<Element> found(count), expected(count), x(count, shape.slack), cos(angles), sin(angles);

    fill_uniform(x);
    fill_uniform(cos);
    fill_uniform(sin);
    for (size_t at = 0; at < count; at++)
        expected.data[at] = turned(x.data, cos.data, sin.data, at, shape.seq_len, shape.head_dim);
    memcpy(found.data, x.data, is_in_place ? count * sizeof(Element) : 0);

    const auto call = [&] {
        rotary_embedding(found.data, is_in_place ? found.data : x.data, cos.data, sin.data,
                         shape.planes, shape.seq_len, shape.head_dim);
    };
#if thread_pairs
    const unsigned threads =
        cdiv(shape.planes, thread_planes) * shape.seq_len * cdiv(shape.head_dim, 2 * thread_pairs);
    emulate_grid(cdiv(threads, 64), 64, false, call);
#else
    call();
#endif
    return agree(found, expected, 3e-7f);
}

/* The pair (1, 2) turned by a quarter is (-2, 1), and the pair (3, 4) by a half is (-3, -4). */
bool the_reference_turns_anticlockwise()
{
    const int order[] = {0, is_interleaved ? 1 : 2, is_interleaved ? 2 : 1, 3};
    const float results[] = {-2, 1, -3, -4};
    const Element cos[] = {to_element(0), to_element(-1)}, sin[] = {to_element(1), to_element(0)};
    Element x[4];
    bool holds = true;

    for (int i = 0; i < 4; i++)
        x[order[i]] = to_element(i + 1);
    for (int i = 0; i < 4; i++)
        holds &= widen(turned(x, cos, sin, order[i], 1, 4)) == results[i];
    return holds;
}

} // namespace

int main()
{
    for (const Case &shape : cases) {
        printf("%s %s\n", is_right(shape, false) ? "ok" : "FAILED", shape.name);
        printf("%s %s, in place\n", is_right(shape, true) ? "ok" : "FAILED", shape.name);
    }
    printf("%s the direction\n", the_reference_turns_anticlockwise() ? "ok" : "FAILED");
    return 0;
}
