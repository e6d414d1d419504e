/* gemm_amd_test.cc - one instance of gemm.cu, emulated as on AMD, against exact results.
 * Prints a line for each case, starting with "ok" or "FAILED". */
#include "emulator.h"
#include "guarded_buffer.h"

#include "../../kernels/gemm/gemm.cu"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

using namespace ks;

constexpr int lds_bytes = 65536;

extern "C" {
Chunk gemm_shared[lds_bytes / chunk_bytes];
}

namespace
{

struct Case {
    const char *name;
    int m, n, k, splits;
    int slack; /* Elements after each matrix; one makes its start unaligned. */
    int batch = 1;
};

const Case cases[] = {
    {"one element", 1, 1, 1, 1, 0},
    {"whole tiles", block_m, block_n, 3 * block_k, 1, 0},
    {"ragged, aligned rows", block_m + 16, block_n + 48, 2 * block_k + 16, 1, 0},
    {"odd sizes", block_m + 3, block_n + 5, block_k + 7, 1, 0},
    {"odd m and n", 19, 21, 2 * block_k, 1, 0},
    {"unaligned buffers", 16, 24, 40, 1, 1},
    {"uneven splits", block_m + 16, 48, 4 * block_k + 16, 3, 0},
    {"splits of odd sizes", 17, block_n + 1, 2 * block_k + 1, 2, 0},
    {"more splits than k", 8, 8, 8, 4, 0},
    {"a batch, split", 16, block_n + 16, 2 * block_k, 2, 0, 2},
    {"a batch of odd sizes", 3, 5, 7, 1, 0, 3},
    {"several bands of tiles", block_m == 16 ? 2048 + 24 : 8, block_n + 8, 8, 1, 0},
};

struct Problem {
    const Case &shape;
    const unsigned tiles = shape.batch * cdiv(shape.m, block_m) * cdiv(shape.n, block_n);
    Buffer<Result> c{(size_t)shape.batch * shape.m * shape.n, (size_t)shape.slack};
    Buffer<Element> a{(size_t)shape.batch * shape.m * shape.k, (size_t)shape.slack};
    Buffer<Element> b{(size_t)shape.batch * shape.k * shape.n, (size_t)shape.slack};
    Buffer<float> partials{shape.splits > 1 ? tiles *shape.splits *block_m *block_n : 1};
    Buffer<int> arrivals{tiles};
};

template <class T> T element_of(int value, T)
{
    return narrow<T>(value);
}

template <int ExponentBits> Fp8<ExponentBits, true> element_of(int value, Fp8<ExponentBits, true>)
{
    return {(unsigned char)ks_encode_element({KS_FNUZ, 1, 7 - ExponentBits}, value)};
}

/* Small integers, whose sums are exact in any order. */
void fill(Buffer<Element> &matrix)
{
    for (size_t i = 0; i < matrix.count; i++)
        matrix.data[i] = element_of(rand() % 9 - 4, Element{});
}

void call_gemm(void *context)
{
    Problem &p = *(Problem *)context;

    gemm(p.c.data, p.a.data, p.b.data, p.shape.m, p.shape.n, p.shape.k, p.shape.batch,
         p.shape.splits, p.partials.data, p.arrivals.data);
}

/* Returns whether every block kept to the LDS that family.yaml asks for. */
bool launch(Problem &p, bool backwards)
{
    constexpr int c_bytes = block_m * block_n * sizeof(Result);
    constexpr int used = stages * stage_bytes > c_bytes ? stages * stage_bytes : c_bytes;
    static_assert(used <= lds_bytes, "the instance does not fit in LDS");
    const unsigned blocks = p.tiles * p.shape.splits;
    char *lds = (char *)gemm_shared;

    for (unsigned i = 0; i < blocks; i++) {
        memset(lds, nan_byte, lds_bytes);
        emulate_block(backwards ? blocks - 1 - i : i, block_threads, backwards, call_gemm, &p);
        if (!is_all_nan_bytes(lds + used, lds + lds_bytes))
            return false;
    }
    return true;
}

bool product_is_exact(const Problem &p, int matrix)
{
    const int m = p.shape.m, n = p.shape.n, k = p.shape.k;
    const Element *a = p.a.data + matrix * m * k, *b = p.b.data + matrix * n * k;

    for (int row = 0; row < m; row++) {
        for (int col = 0; col < n; col++) {
            float sum = 0;

            for (int i = 0; i < k; i++)
                sum += widen(a[a_is_k_major ? row * k + i : i * m + row]) *
                       widen(b[b_is_k_major ? col * k + i : i * n + col]);
            if (widen(p.c.data[(matrix * m + row) * n + col]) != widen(narrow<Result>(sum)))
                return false;
        }
    }
    return true;
}

/* Returns what went wrong, or NULL. The second launch inherits the first's scratch. */
const char *check(const Case &shape)
{
    Problem p{shape};

    memset(p.arrivals.data, 0, p.tiles * sizeof(int));
    for (int backwards = 0; backwards < 2; backwards++) {
        fill(p.a);
        fill(p.b);
        memset(p.c.data, nan_byte, p.c.count * sizeof(Result));
        if (!launch(p, backwards))
            return "wrote past its LDS";
        if (!p.c.guards_are_intact() || !p.partials.guards_are_intact() ||
            !p.arrivals.guards_are_intact())
            return "wrote outside a buffer";
        for (int matrix = 0; matrix < shape.batch; matrix++)
            if (!product_is_exact(p, matrix))
                return "wrong product";
    }
    return NULL;
}

} // namespace

int main()
{
    for (const Case &shape : cases) {
        const char *problem = check(shape);

        if (problem)
            printf("FAILED %s: %s\n", shape.name, problem);
        else
            printf("ok %s\n", shape.name);
        fflush(stdout);
    }
    return 0;
}
