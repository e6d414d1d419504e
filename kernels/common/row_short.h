/* row_short.h - rows of up to `tile_length` elements in a row-major matrix, which would be mostly
 * edge. A block copies a tile of them into shared memory, up to `loads` chunks to a thread. Each
 * thread then takes whole rows, in turns. */
#ifndef KS_KERNELS_ROW_SHORT_H
#define KS_KERNELS_ROW_SHORT_H
#include "row_chunk.h"
#include "row_operator.h"

namespace ks
{

constexpr int turns = loads * per_chunk / tile_length, tile_rows = turns * block_threads;

KS_DEVICE int aligned_chunks(const Element *matrix, int count)
{
    return misalignment(matrix) ? 0 : (unsigned)count / per_chunk;
}

/* The first `chunks` go whole, and the rest of the `count` elements singly. */
KS_DEVICE void copy_tile(Element *to, const Element *from, int count, int chunks)
{
    const int thread = threadIdx.x;
    Chunk held[loads];

#pragma unroll
    for (int i = 0; i < loads; i++)
        if (i * block_threads < chunks - thread)
            held[i] = ((const Chunk *)from + thread)[i * block_threads];
#pragma unroll
    for (int i = 0; i < loads; i++)
        if (i * block_threads < chunks - thread)
            ((Chunk *)to + thread)[i * block_threads] = held[i];
#pragma unroll 1
    for (int i = chunks * per_chunk + thread; i < count; i += block_threads)
        to[i] = from[i];
}

/* A row in registers. */
struct Held {
    const int length;
    float at[tile_length];

    KS_DEVICE Held(const Element *row, int length) : length(length)
    {
#pragma unroll
        for (int i = 0; i < tile_length; i++)
            at[i] = widen(i < length ? row[i] : Element());
    }

    template <class Visit> KS_DEVICE void operator()(Visit visit) const
    {
#pragma unroll
        for (int i = 0; i < tile_length; i++)
            if (i == 0 || i < length)
                visit(at[i]);
    }
};

KS_DEVICE void first_pass(const Operator &op, Extent extent, int, Summary *)
{
    static __shared__ Chunk memory[block_threads * loads];
    Element *const tile = (Element *)memory;
    const i64 top = (i64)blockIdx.x * tile_rows;
    const int length = extent.length, height = lesser<i64>(extent.rows - top, tile_rows);
    const Element *x = op.x + top * length;
    const int count = height * length, chunks = aligned_chunks(x, count), thread = threadIdx.x;

    if (thread == 0 && chunks && starts_at_once())
        prefetch(x, chunks);
    start_in_turn();
    copy_tile(tile, x, count, chunks);
#if maps_rows
    static __shared__ float columns[column_vectors ? column_vectors : 1][tile_length];
    Element *y = op.y + top * length;

#pragma unroll
    for (int vector = 0; vector < column_vectors; vector++)
        if (thread < length)
            columns[vector][thread] = widen(column_vector(op, vector)[thread]);
    __syncthreads();
    /* Rows past the last are stale data, and stay in the tile. */
#pragma unroll
    for (int turn = 0; turn < turns; turn++) {
        Element *row = tile + (turn * block_threads + thread) * length;
        const Held held(row, length);
        const Operator::Map map = op.map(Summary::of(held, length), length);

#pragma unroll
        for (int i = 0; i < tile_length; i++) {
            const float result = map(held.at[i], [&](int vector) { return columns[vector][i]; });

            if (i < length)
                row[i] = to_element(result);
        }
    }
    __syncthreads();
    copy_tile(y, tile, count, aligned_chunks(y, count));
#else
    Operator::Note notes[turns];

#pragma unroll
    for (int turn = 0; turn < turns; turn++)
        notes[turn] = op.note(top + lesser(turn * block_threads + thread, height - 1), length);
    __syncthreads();
#pragma unroll
    for (int turn = 0; turn < turns; turn++) {
        const int row = turn * block_threads + thread;
        const Summary all = Summary::of(Held(tile + row * length, length), length);

        if (row < height)
            op.write(top + row, all, length, notes[turn]);
    }
#endif
}

/* Short rows are never split. */
KS_DEVICE void second_pass(const Operator &, Extent, int, const Summary *)
{
}

} // namespace ks
#endif
