/* wave.h - exchanges and reductions among the lanes of a wave or the threads of a block. Every
 * lane of the wave must take part in each call, and blocks are one-dimensional. */
#ifndef KS_KERNELS_WAVE_H
#define KS_KERNELS_WAVE_H
#include "gpu.h"

namespace ks
{

/* A value of any type that is a whole number of words. */
template <class T> struct Words {
    unsigned word[sizeof(T) / 4];
};

/* Passes each word of `value` through `shuffle`. */
template <class T, class Shuffle> KS_DEVICE T shuffle_words(T value, Shuffle shuffle)
{
    Words<T> words = bit_cast<Words<T>>(value);

#pragma unroll
    for (unsigned &word : words.word)
        word = shuffle(word);
    return bit_cast<T>(words);
}

/* The `value` of the lane whose index is this one's xor `mask`. */
template <class T> KS_DEVICE T from_lane_xor(T value, int mask)
{
#ifdef __HIP__
    return shuffle_words(value, [=](unsigned word) { return __shfl_xor(word, mask); });
#else
    return shuffle_words(value, [=](unsigned word) { return __shfl_xor_sync(~0u, word, mask); });
#endif
}

/* The `value` of `lane`, which counts modulo the wave's size. */
template <class T> KS_DEVICE T from_lane(T value, int lane)
{
#ifdef __HIP__
    return shuffle_words(value, [=](unsigned word) { return __shfl(word, lane); });
#else
    return shuffle_words(value, [=](unsigned word) { return __shfl_sync(~0u, word, lane); });
#endif
}

struct Sum {
    template <class T> KS_DEVICE T operator()(T a, T b) const
    {
        return a + b;
    }
};

/* Like fmaxf, these pass over a NaN. */
struct Max {
    KS_DEVICE float operator()(float a, float b) const
    {
        return fmaxf(a, b);
    }
};

/* Combines the values of each group of `Lanes` lanes that lie `Stride` apart, and gives all of
 * them the result. Both are powers of two. */
template <int Lanes = wave_lanes, int Stride = 1, class T, class Combine>
KS_DEVICE T wave_reduce(T value, Combine combine)
{
    static_assert(Lanes * Stride <= wave_lanes, "the group is wider than a wave");
#pragma unroll
    for (int mask = Stride; mask < Lanes * Stride; mask *= 2)
        value = combine(value, from_lane_xor(value, mask));
    return value;
}

/* Likewise for each group of `Threads` neighbours, a power of two. If that is more than a wave,
 * the whole block must call it, and `slots` is shared memory with an item for each wave of the
 * block, which may be written again only after a further barrier. */
template <int Threads, class T, class Combine>
KS_DEVICE T block_reduce(T value, Combine combine, T *slots)
{
    constexpr int lanes = Threads < wave_lanes ? Threads : wave_lanes, waves = Threads / lanes;

    value = wave_reduce<lanes>(value, combine);
    if (waves == 1)
        return value;
    if (lane_index() == 0)
        slots[wave_index()] = value;
    __syncthreads();
    return wave_reduce<waves>(slots[wave_index() / waves * waves + lane_index() % waves], combine);
}

} // namespace ks
#endif
