/* loose_chunk.h - loads from rows that are not aligned. */
#ifndef KS_GEMM_LOOSE_CHUNK_H
#define KS_GEMM_LOOSE_CHUNK_H
#include "../common/gpu.h"

namespace ks
{

/* Up to a chunk from any address, read as the aligned words that hold it. */
struct LooseChunk {
    static constexpr int words = chunk_bytes / 4;
    unsigned word[words + 1], skew;

    /* Reads no word that has none of the bytes. If `is_whole`, they are none or an aligned chunk.
     */
    KS_DEVICE void load(const void *from, int bytes, bool is_whole)
    {
        skew = (unsigned long long)from % 4;

        const unsigned *aligned = (const unsigned *)((const char *)from - skew);
        const int reach = bytes > 0 ? skew + bytes : 0;

        if (is_whole) {
            Chunk chunk = {};

            if (bytes > 0)
                chunk = *(const Chunk *)from;
#pragma unroll
            for (int i = 0; i <= words; i++)
                word[i] = i < words ? bit_cast<Words>(chunk).word[i] : 0;
        } else {
#pragma unroll
            for (int i = 0; i <= words; i++)
                word[i] = 4 * i < reach ? aligned[i] : 0;
        }
    }

    /* Those bytes, and then zeros. */
    KS_DEVICE Chunk first(int bytes) const
    {
        Words out;

#pragma unroll
        for (int i = 0; i < words; i++) {
            const int kept = bytes - 4 * i;

            out.word[i] = ((unsigned long long)word[i + 1] << 32 | word[i]) >> 8 * skew;
            out.word[i] &= kept >= 4 ? ~0u : kept > 0 ? (1u << 8 * kept) - 1 : 0;
        }
        return bit_cast<Chunk>(out);
    }

  private:
    struct Words {
        unsigned word[words];
    };
};

} // namespace ks
#endif
