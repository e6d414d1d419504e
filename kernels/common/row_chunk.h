/* row_chunk.h - a chunk's elements, between memory, registers and floats. */
#ifndef KS_KERNELS_ROW_CHUNK_H
#define KS_KERNELS_ROW_CHUNK_H
#include "gpu_element.h"
#include "row_start.h"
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
    /* Cast in place, it would be read a byte at a time. */
    const Chunk chunk = *(const Chunk *)from;

    return bit_cast<Packed>(chunk);
}

/* Also brings the 256 bytes around it into L2, for the blocks beside this one. On an H100 that
 * gains a kernel that also writes up to 6%, and costs one that only reads up to 12%. */
KS_DEVICE Packed load_with_neighbours(const Element *from)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    Packed chunk;

    asm volatile("ld.global.L2::256B.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(chunk.word[0]), "=r"(chunk.word[1]), "=r"(chunk.word[2]),
                   "=r"(chunk.word[3])
                 : "l"(from));
    return chunk;
#else
    return load_chunk(from);
#endif
}

KS_DEVICE void store_chunk(Element *to, Packed chunk)
{
#ifdef __HIP__
    *(Chunk *)to = bit_cast<Chunk>(chunk);
#else
    /* NVRTC cuts some plain stores into four. */
    asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};"
                 :
                 : "l"(to), "r"(chunk.word[0]), "r"(chunk.word[1]), "r"(chunk.word[2]),
                   "r"(chunk.word[3]));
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
