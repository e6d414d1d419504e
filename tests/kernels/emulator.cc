/* emulator.cc - lanes as fibres, and the instructions that join them. */
/* The fortified longjmp refuses to change stacks. */
#undef _FORTIFY_SOURCE
#include "emulator.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

Index threadIdx, blockIdx, blockDim = {1, 1, 1}, gridDim = {1, 1, 1};

namespace
{

constexpr unsigned wave_lanes = 64, max_threads = 1024;

enum class Wait { mfma, shuffle, barrier, finished };

struct Lane {
    MfmaSums sums;
    jmp_buf fibre; /* swapcontext would make a system call at each switch */
    Wait wait;
    float a[4], b[4];
    int count;
    unsigned offered, source, taken;
    bool exists;
    char stack[64 << 10];
};

Lane lanes[max_threads];
jmp_buf scheduler;
void (*block_kernel)(void *);
void *block_context;

void wait_for(Wait wait)
{
    lanes[threadIdx.x].wait = wait;
    if (!_setjmp(lanes[threadIdx.x].fibre))
        _longjmp(scheduler, 1);
}

void lane_main()
{
    for (;;) {
        block_kernel(block_context);
        wait_for(Wait::finished);
    }
}

/* Runs the lane until it next waits. */
void resume(Lane *lane)
{
    static ucontext_t start;

    if (_setjmp(scheduler))
        return;
    if (lane->exists)
        _longjmp(lane->fibre, 1);
    lane->exists = true;
    getcontext(&start);
    start.uc_stack.ss_sp = lane->stack;
    start.uc_stack.ss_size = sizeof lane->stack;
    makecontext(&start, lane_main, 0);
    setcontext(&start);
}

void require_same(Wait one, Wait other)
{
    if (one != other) {
        fprintf(stderr, "lanes of block %u diverged at a barrier, shuffle or MFMA\n", blockIdx.x);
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

void shuffle(Lane *wave)
{
    for (unsigned l = 0; l < wave_lanes; l++)
        wave[l].taken = wave[wave[l].source].offered;
}

void run_wave(unsigned first)
{
    for (;;) {
        for (threadIdx.x = first; threadIdx.x < first + wave_lanes; threadIdx.x++) {
            resume(&lanes[threadIdx.x]);
            require_same(lanes[threadIdx.x].wait, lanes[first].wait);
        }
        if (lanes[first].wait == Wait::mfma)
            multiply(lanes + first);
        else if (lanes[first].wait == Wait::shuffle)
            shuffle(lanes + first);
        else
            return;
    }
}

} // namespace

void emulate_block(unsigned block, unsigned threads, bool backwards, void (*kernel)(void *),
                   void *context)
{
    blockIdx.x = block;
    blockDim.x = threads;
    block_kernel = kernel;
    block_context = context;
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

unsigned __shfl(unsigned value, int source)
{
    Lane &lane = lanes[threadIdx.x];

    lane.offered = value;
    lane.source = (unsigned)source % wave_lanes;
    wait_for(Wait::shuffle);
    return lane.taken;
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
