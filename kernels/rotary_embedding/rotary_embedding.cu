/* rotary_embedding.cu - a plane is one head of one sequence. A thread turns the same `thread_pairs`
 * pairs in `thread_planes` planes, and so reads their angles once. */
#include "../common/row_chunk.h"

using namespace ks;

namespace
{

/* A thread's pairs are one run of elements if they are interleaved, and otherwise two. */
constexpr int runs = is_interleaved ? 1 : 2, run_elements = 2 * thread_pairs / runs;

template <int Count> struct alignas(Count * sizeof(Element)) Run {
    Element at[Count];
};

template <int Count> KS_DEVICE Run<Count> load(const Element *from)
{
    return *(const Run<Count> *)from;
}

struct Place {
    i64 offset, plane_elements; /* of the thread's row in its first plane, and to the next plane */
    i64 angle;
    int planes, pair, half;

    KS_DEVICE i64 run(int plane, int which, int pair) const
    {
        return offset + plane * plane_elements + (is_interleaved ? 2 * pair : pair + which * half);
    }
};

KS_DEVICE void turn(float &first, float &second, Element cosine, Element sine)
{
    const float a = first, b = second, c = widen(cosine), s = widen(sine);

    first = a * c - b * s;
    second = b * c + a * s;
}

KS_DEVICE void prefetch_runs(const Element *x, const Element *cos, const Element *sin, Place place,
                             bool with_angles)
{
#pragma unroll
    for (int plane = 0; plane < thread_planes; plane++)
#pragma unroll
        for (int r = 0; r < runs; r++)
            if (plane < place.planes)
                prefetch(x + place.run(plane, r, place.pair));
    if (with_angles) {
        prefetch(cos + place.angle);
        prefetch(sin + place.angle);
    }
}

KS_DEVICE void turn_runs(Element *y, const Element *x, const Element *cos, const Element *sin,
                         Place place)
{
    Run<run_elements> held[thread_planes][runs];

#pragma unroll
    for (int plane = 0; plane < thread_planes; plane++)
#pragma unroll
        for (int r = 0; r < runs; r++)
            if (plane == 0 || plane < place.planes)
                held[plane][r] = load<run_elements>(x + place.run(plane, r, place.pair));

    const auto cosines = load<thread_pairs>(cos + place.angle);
    const auto sines = load<thread_pairs>(sin + place.angle);
#pragma unroll
    for (int plane = 0; plane < thread_planes; plane++) {
        constexpr int step = is_interleaved ? 2 : 1, apart = is_interleaved ? 1 : thread_pairs;
        float values[2 * thread_pairs];

        if (plane > 0 && plane >= place.planes)
            return;
#pragma unroll
        for (int i = 0; i < 2 * thread_pairs; i++)
            values[i] = widen(held[plane][i / run_elements].at[i % run_elements]);
#pragma unroll
        for (int p = 0; p < thread_pairs; p++)
            turn(values[p * step], values[p * step + apart], cosines.at[p], sines.at[p]);
#pragma unroll
        for (int r = 0; r < runs; r++) {
            Run<run_elements> out;

#pragma unroll
            for (int i = 0; i < run_elements; i++)
                out.at[i] = narrow<Element>(values[r * run_elements + i]);
            *(Run<run_elements> *)(y + place.run(plane, r, place.pair)) = out;
        }
    }
}

/* For any alignment. The last element of an odd head has no partner, and is copied. */
KS_DEVICE void turn_elements(Element *y, const Element *x, const Element *cos, const Element *sin,
                             Place place, int head_dim)
{
#pragma unroll 1
    for (int p = 0; p < thread_pairs && 2 * (place.pair + p) < head_dim; p++) {
        const bool is_alone = place.pair + p == place.half;
        const int apart = is_alone ? 0 : is_interleaved ? 1 : place.half;
        const i64 start = place.run(0, is_alone, place.pair + p);
        const Element cosine = is_alone ? Element() : cos[place.angle + p];
        const Element sine = is_alone ? Element() : sin[place.angle + p];
        Pair<Element> held[thread_planes];

#pragma unroll
        for (int plane = 0; plane < thread_planes; plane++) {
            const i64 at = start + plane * place.plane_elements;

            if (plane < place.planes)
                held[plane] = {x[at], x[at + apart]};
        }
#pragma unroll
        for (int plane = 0; plane < thread_planes && plane < place.planes; plane++) {
            const i64 at = start + plane * place.plane_elements;
            float first = widen(held[plane].first), second = widen(held[plane].second);

            if (!is_alone)
                turn(first, second, cosine, sine);
            y[at] = narrow<Element>(first);
            y[at + apart] = narrow<Element>(second);
        }
    }
}

} // namespace

KS_KERNEL(512)
rotary_embedding(Element *y, const Element *x, const Element *cos, const Element *sin, i64 planes,
                 int seq_len, int head_dim)
{
    constexpr unsigned bytes = sizeof(Run<run_elements>);
    const unsigned row_threads = cdiv(head_dim, 2 * thread_pairs);
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, row = thread / row_threads;
    const i64 plane = (i64)(row / seq_len) * thread_planes, position = row % seq_len;
    const int pair = thread % row_threads * thread_pairs, half = head_dim / 2;
    const Place place = {(plane * seq_len + position) * head_dim,
                         (i64)seq_len * head_dim,
                         position * half + pair,
                         (int)lesser<i64>(planes - plane, thread_planes),
                         pair,
                         half};
    const bool has_runs = head_dim % (2 * thread_pairs) == 0 && !misalignment(y, bytes) &&
                          !misalignment(x, bytes) && !misalignment(cos, bytes) &&
                          !misalignment(sin, bytes);

    if (has_runs && starts_at_once())
        prefetch_runs(x, cos, sin, place, plane == 0);
    start_in_turn();
    if (place.planes <= 0)
        return;
    if (has_runs)
        turn_runs(y, x, cos, sin, place);
    else
        turn_elements(y, x, cos, sin, place, head_dim);
}
