/* The host equivalents of ksweep's own kernels, of gemm, and of tests/hip/families. */
#include <glib.h>

#include "kernels/support/task.h"
#include "tests/hip/runtime/control.h"
#include "tests/hip/runtime/gpu.h"

#define ARGUMENT(type, index) (*(type *)arguments[index])

/* Only the flush and the known-good kernel pass over this much. They are cut short to save time. */
#define LARGE_BYTES ((size_t)64 << 20)
#define SHORTENED_BYTES ((size_t)128 << 10)
#define BYTES_PER_US 4e6

static void run_task(void **arguments, unsigned blocks, unsigned threads)
{
    struct ks_task task = ARGUMENT(struct ks_task, 0);
    struct ks_tally *tallies = ARGUMENT(struct ks_tally *, 1);
    size_t element_bytes = task.operation == KS_TASK_CHECKSUM ? 1 : (size_t)task.format.bytes;
    size_t bytes =
        task.count ? (size_t)(ks_task_offset(&task, task.count - 1) + 1) * element_bytes : 0;

    g_assert(threads == KS_TASK_THREADS);
    gpu_touch(task.data, bytes);
    gpu_touch(task.expected, task.expected ? bytes : 0);
    gpu_touch(tallies, tallies ? blocks * sizeof *tallies : 0);
    gpu_spend(2 + (double)bytes / BYTES_PER_US);
    if (task.operation == KS_TASK_CHECKSUM && !tallies) {
        control_note("flushes %zu", bytes);
        return;
    }
    if (bytes >= LARGE_BYTES)
        task.count = (long long)(SHORTENED_BYTES / element_bytes);
    for (unsigned block = 0; block < blocks; block++) {
        struct ks_tally tally = ks_task_run(&task, block, blocks);

        if (tallies)
            tallies[block] = tally;
    }
    if (tallies && control_is_on("wrong"))
        tallies->checksum ^= 1;
}

static void hold_stream(void **arguments, unsigned blocks, unsigned threads)
{
    gpu_touch(ARGUMENT(long long *, 0), sizeof(long long));
    gpu_spend(50);
}

/* For bf16 and the layout rcr, since a code object does not say which it was built for. */
static void gemm(void **arguments, unsigned blocks, unsigned threads)
{
    const struct ks_format bf16 = {KS_IEEE, 2, 7};
    unsigned short *c = ARGUMENT(unsigned short *, 0);
    const unsigned short *a = ARGUMENT(unsigned short *, 1), *b = ARGUMENT(unsigned short *, 2);
    size_t m = (size_t)ARGUMENT(int, 3), n = (size_t)ARGUMENT(int, 4), k = (size_t)ARGUMENT(int, 5);

    gpu_touch(a, m * k * sizeof *a);
    gpu_touch(b, n * k * sizeof *b);
    gpu_touch(c, m * n * sizeof *c);
    for (size_t at = 0; at < m * n; at++) {
        double sum = 0;

        for (size_t i = 0; i < k; i++)
            sum += ks_decode_element(bf16, a[at / n * k + i]) *
                   ks_decode_element(bf16, b[at % n * k + i]);
        c[at] = (unsigned short)ks_encode_element(bf16, sum);
    }
    gpu_spend(100.0 * blocks + threads);
}

/* A pass takes 20 us, or half of that when x is in the cache. */
static void scale_by(void **arguments, int passes, long long shift)
{
    float *y = ARGUMENT(float *, 0) + shift;
    const float *x = ARGUMENT(float *, 1);
    size_t n = (size_t)ARGUMENT(int, 2);

    gpu_spend(passes * (gpu_touch(x, n * sizeof *x) ? 10 : 20));
    gpu_touch(y, n * sizeof *y);
    for (size_t i = 0; i < n; i++)
        y[i] = 2 * x[i];
}

static void scale(void **arguments, unsigned blocks, unsigned threads)
{
    scale_by(arguments, ARGUMENT(int, 3), ARGUMENT(long long, 4));
}

static void scale_reference(void **arguments, unsigned blocks, unsigned threads)
{
    scale_by(arguments, 1, 0);
}

/* Adds factor[0] * x to y, or with 64 threads to all but its last element. */
static void weigh(void **arguments, unsigned blocks, unsigned threads)
{
    float *y = ARGUMENT(float *, 0);
    const float *x = ARGUMENT(float *, 1), *factor = gpu_variable("factor");

    for (int i = 0; i < ARGUMENT(int, 2) - (threads == 64); i++)
        y[i] += *factor * x[i];
    gpu_spend(threads);
}

static void do_nothing(void **arguments, unsigned blocks, unsigned threads)
{
}

const struct equivalent *gpu_equivalent(const char *name)
{
    static const struct equivalent equivalents[] = {
        {"ks_run_task", "*8", run_task}, {"ks_hold_stream", "88", hold_stream},
        {"gemm", "8884444488", gemm},    {"gemm_reference", "8884444488", gemm},
        {"scale", "88448", scale},       {"scale_reference", "88448", scale_reference},
        {"weigh", "884", weigh},         {"_Z16ksweep_referencePvS_i", "884", do_nothing},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(equivalents); i++)
        if (g_str_equal(equivalents[i].name, name))
            return &equivalents[i];
    return NULL;
}
