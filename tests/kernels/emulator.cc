/* emulator.cc - lanes as fibres, and the instructions that join them. */
#include "emulator.h"

#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

Index threadIdx, blockIdx;

namespace
{

constexpr unsigned wave_lanes = 64, max_threads = 1024;

enum class Wait { mfma, barrier, finished };

struct Lane {
    ucontext_t fibre;
    Wait wait;
    float a[4], b[4];
    int count;
    MfmaSums sums;
    char stack[64 << 10];
};

Lane lanes[max_threads];
ucontext_t scheduler;
void (*block_kernel)(void *);
void *block_context;

void wait_for(Wait wait)
{
    lanes[threadIdx.x].wait = wait;
    swapcontext(&lanes[threadIdx.x].fibre, &scheduler);
}

void lane_main()
{
    block_kernel(block_context);
    wait_for(Wait::finished);
}

void require_same(Wait one, Wait other)
{
    if (one != other) {
        fprintf(stderr, "lanes of block %u diverged at a barrier or an MFMA\n", blockIdx.x);
        abort();
    }
}

void multiply(Lane *wave)
{
    const int count = wave->count;

    for (unsigned l = 0; l < wave_lanes; l++) {
        for (int e = 0; e < 4; e++) {
            const int row = 4 * (l / 16) + e, col = l % 16;

            for (int k = 0; k < 4 * count; k++)
                wave[l].sums[e] += wave[k / count * 16 + row].a[k % count] *
                                   wave[k / count * 16 + col].b[k % count];
        }
    }
}

void run_wave(unsigned first)
{
    for (;;) {
        for (threadIdx.x = first; threadIdx.x < first + wave_lanes; threadIdx.x++) {
            swapcontext(&scheduler, &lanes[threadIdx.x].fibre);
            require_same(lanes[threadIdx.x].wait, lanes[first].wait);
        }
        if (lanes[first].wait != Wait::mfma)
            return;
        multiply(lanes + first);
    }
}

void start_lane(Lane *lane)
{
    getcontext(&lane->fibre);
    lane->fibre.uc_stack.ss_sp = lane->stack;
    lane->fibre.uc_stack.ss_size = sizeof lane->stack;
    makecontext(&lane->fibre, lane_main, 0);
}

} // namespace

void emulate_block(unsigned block, unsigned threads, bool backwards, void (*kernel)(void *),
                   void *context)
{
    blockIdx.x = block;
    block_kernel = kernel;
    block_context = context;
    for (unsigned t = 0; t < threads; t++)
        start_lane(&lanes[t]);
    do {
        for (unsigned t = 0; t < threads; t += wave_lanes)
            run_wave(backwards ? threads - wave_lanes - t : t);
        for (unsigned t = 0; t < threads; t += wave_lanes)
            require_same(lanes[t].wait, lanes[0].wait);
    } while (lanes[0].wait != Wait::finished);
}

void __syncthreads()
{
    wait_for(Wait::barrier);
}

MfmaSums emulate_mfma(const float *a, const float *b, int count, MfmaSums c)
{
    Lane &lane = lanes[threadIdx.x];

    for (int e = 0; e < count; e++) {
        lane.a[e] = a[e];
        lane.b[e] = b[e];
    }
    lane.count = count;
    lane.sums = c;
    wait_for(Wait::mfma);
    return lane.sums;
}
