/* row_chunk.h - a chunk's elements, between memory, registers and floats. */
#ifndef KS_KERNELS_ROW_CHUNK_H
#define KS_KERNELS_ROW_CHUNK_H
#include "gpu_element.h"
#include "wave.h"

namespace ks
{

constexpr int per_chunk = chunk_elements<Element>;

using Packed = Words<Chunk>;

/* How many bytes `address` lies past a multiple of `bytes`. */
KS_DEVICE unsigned misalignment(const void *address, unsigned bytes = chunk_bytes)
{
    return (unsigned long long)address % bytes;
}

KS_DEVICE Packed load_chunk(const Element *from)
{
    return bit_cast<Packed>(*(const Chunk *)from);
}

/* Reads an aligned chunk that this block will not need soon. */
KS_DEVICE Packed load_once(const Element *from)
{
#if defined(__HIP__) || hint % 4 == 0
    return bit_cast<Packed>(*(const Chunk *)from);
#else
    Packed chunk;

    asm volatile(
#if hint % 4 == 1
        "ld.global.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];"
#elif hint % 4 == 2
        "ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4];"
#else
        "ld.global.L1::no_allocate.L2::256B.v4.u32 {%0, %1, %2, %3}, [%4];"
#endif
        : "=r"(chunk.word[0]), "=r"(chunk.word[1]), "=r"(chunk.word[2]), "=r"(chunk.word[3])
        : "l"(from));
    return chunk;
#endif
}

/* Asks for aligned chunks to be brought into L2. It reads no value, so it is right even while an
 * earlier kernel writes them. */
KS_DEVICE void prefetch(const Element *from, int chunks)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;"
                 :
                 : "l"(from), "r"(chunks * chunk_bytes));
#else
    (void)from, (void)chunks;
#endif
}

KS_DEVICE void prefetch(const Element *from)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("prefetch.global.L2 [%0];" : : "l"(from));
#else
    (void)from;
#endif
}

KS_DEVICE void store_chunk(Element *to, Packed chunk)
{
#if defined(__HIP__) || hint / 4 == 0
    *(Chunk *)to = bit_cast<Chunk>(chunk);
#else
    asm volatile(
#if hint / 4 == 1
        "st.global.cs.v4.u32 [%4], {%0, %1, %2, %3};"
#else
        "st.global.L1::no_allocate.v4.u32 [%4], {%0, %1, %2, %3};"
#endif
        ::"r"(chunk.word[0]),
        "r"(chunk.word[1]), "r"(chunk.word[2]), "r"(chunk.word[3]), "l"(to));
#endif
}

template <class T> KS_DEVICE unsigned bits_of(const T *from)
{
    return sizeof(T) == 2 ? *(const unsigned short *)from : *(const unsigned *)from;
}

/* Reads a chunk's worth of elements from any address, by the aligned words that hold them. */
KS_DEVICE Packed load_anywhere(const Element *from)
{
    const bool is_odd = sizeof(Element) == 2 && misalignment(from, 4);
    const unsigned *words = (const unsigned *)(from - is_odd);
    unsigned low = words[0];
    Packed chunk;

#pragma unroll
    for (int w = 0; w < 4; w++) {
        const unsigned high = w < 3 || is_odd ? words[w + 1] : 0;

        chunk.word[w] = ((unsigned long long)high << 32 | low) >> 16 * is_odd;
        low = high;
    }
    return chunk;
}

/* `index` must be known at compile time, once loops are unrolled. */
template <class T> KS_DEVICE float element_of(const Words<T> &packed, int index)
{
#if dtype_is_bf16
    const unsigned word = packed.word[index / 2];

    return bit_cast<float>(index % 2 ? word & 0xffff0000 : word << 16);
#elif dtype_is_fp16
    return widen(fp16{(unsigned short)(packed.word[index / 2] >> index % 2 * 16)});
#else
    return bit_cast<float>(packed.word[index]);
#endif
}

/* The chunk whose elements are value(0), value(1) and so on. */
template <class Value> KS_DEVICE Packed pack(Value value)
{
    Pair<Element> pairs[per_chunk / 2];

#pragma unroll
    for (int p = 0; p < per_chunk / 2; p++)
        store_pair(&pairs[p].first, value(2 * p), value(2 * p + 1));
    return bit_cast<Packed>(pairs);
}

/* Makes the compiler widen the elements again where they are next used. It would otherwise keep
 * the floats, in twice the registers. */
KS_DEVICE void forget_floats(Packed &chunk)
{
#pragma unroll
    for (unsigned &word : chunk.word)
#if defined(__CUDA_ARCH__)
        asm volatile("" : "+r"(word));
#elif defined(__HIP_DEVICE_COMPILE__)
        asm volatile("" : "+v"(word));
#else
        (void)word;
#endif
}

} // namespace ks
#endif
