/* rotary_embedding.cc - on one core. A tile of the tables is widened once, and then serves every
 * plane, which is one head of one sequence. */
#include "../common/cpu_element.h"

namespace
{

struct Angles {
    float cosines[tile_pairs], sines[tile_pairs];
};

inline void turn(element *y, const element *x, const Angles &angles, int count, int apart)
{
    for (int p = 0; p < count; p++) {
        const int at = is_interleaved ? 2 * p : p;
        const float a = widen(x[at]), b = widen(x[at + apart]);

        y[at] = narrow(a * angles.cosines[p] - b * angles.sines[p]);
        y[at + apart] = narrow(b * angles.cosines[p] + a * angles.sines[p]);
    }
}

} // namespace

void rotary_embedding(element *y, const element *x, const element *cos, const element *sin,
                      int64_t planes, int seq_len, int head_dim)
{
    const int half = head_dim / 2;
    const int64_t plane_elements = (int64_t)seq_len * head_dim;
    Angles tile[tile_positions];

    for (int64_t top = 0; top < seq_len; top += tile_positions) {
        for (int pair = 0; pair < half; pair += tile_pairs) {
            const int positions = lesser(tile_positions, seq_len - top);
            const int count = lesser(tile_pairs, half - pair);

            for (int i = 0; i < positions; i++) {
                for (int p = 0; p < count; p++) {
                    tile[i].cosines[p] = widen(cos[(top + i) * half + pair + p]);
                    tile[i].sines[p] = widen(sin[(top + i) * half + pair + p]);
                }
            }
            for (int64_t plane = 0; plane < planes; plane++) {
                int64_t at =
                    plane * plane_elements + top * head_dim + (is_interleaved ? 2 : 1) * pair;

                for (int i = 0; i < positions; i++, at += head_dim)
                    turn(y + at, x + at, tile[i], count, is_interleaved ? 1 : half);
            }
        }
    }
    /* The last element of an odd head has no partner. */
    for (int64_t at = head_dim - 1; head_dim % 2 && at < planes * plane_elements; at += head_dim)
        y[at] = x[at];
}
