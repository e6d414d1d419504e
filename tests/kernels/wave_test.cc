/* wave_test.cc - wave.h, emulated as on AMD. */
#include "emulator.h"

#include "../../kernels/common/wave.h"

#include <stdio.h>

using namespace ks;

namespace
{

constexpr int threads = 256;

/* The sum of `count` thread indexes from `first` on. */
int series(int first, int count, int stride = 1)
{
    return count * first + stride * count * (count - 1) / 2;
}

template <int Threads> bool block_sum_is_right(int t)
{
    static __shared__ int slots[threads / wave_lanes];

    return block_reduce<Threads>(t, Sum(), slots) == series(t / Threads * Threads, Threads);
}

const struct {
    const char *name;
    bool (*holds)(int t);
} cases[] = {
    {"a lane's value", [](int t) { return from_lane(t, t + 1) == t / 64 * 64 + (t + 1) % 64; }},
    {"two words", [](int t) { return from_lane_xor(t / 3.0, 33) == (t ^ 33) / 3.0; }},
    {"a wave's maximum", [](int t) { return wave_reduce((float)t, Max()) == (t | 63); }},
    {"a group's maximum", [](int t) { return wave_reduce<8>((float)t, Max()) == (t | 7); }},
    {"lanes apart", [](int t) { return wave_reduce<4, 16>(t, Sum()) == series(t & ~48, 4, 16); }},
    {"groups of one", block_sum_is_right<1>},
    {"groups of two waves", block_sum_is_right<128>},
    {"the whole block", block_sum_is_right<threads>},
};

} // namespace

int main()
{
    for (const auto &one : cases) {
        int right = 0;

        emulate_grid(1, threads, false, [&] {
            const bool holds = one.holds(threadIdx.x);

            right += holds;
        });
        printf("%s %s\n", right == threads ? "ok" : "FAILED", one.name);
    }
    return 0;
}
