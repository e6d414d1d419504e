/* The host's processor as a device. Nothing is queued: each operation is done on return. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/host.h"
#include "worker/measure/device.h"
#include "worker/measure/processor.h"

struct cpu {
    struct ks_device device;
    struct ks_device_info info;
    struct ks_target target;
    double started_s, sample_us[KS_SAMPLE_SLOTS];
};

/* Unmapped space on each side, so that a wild write is a crash and not another buffer's ruin. */
#define MOAT_BYTES ((size_t)2 << 20)

static void cpu_open(struct ks_device *device, size_t index)
{
}

static char *cpu_allocate(struct ks_device *device, size_t bytes)
{
    char *start = mmap(NULL, bytes + 2 * MOAT_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (start == MAP_FAILED)
        return NULL;
    if (mprotect(start + MOAT_BYTES, bytes, PROT_READ | PROT_WRITE) < 0) {
        munmap(start, bytes + 2 * MOAT_BYTES);
        return NULL;
    }
    return start + MOAT_BYTES;
}

static void cpu_release(struct ks_device *device, struct ks_range range)
{
    munmap(range.start - MOAT_BYTES, range.bytes + 2 * MOAT_BYTES);
}

static void cpu_copy(struct ks_device *device, void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

static void cpu_zero(struct ks_device *device, void *to, size_t bytes)
{
    memset(to, 0, bytes);
}

static void cpu_run_task(struct ks_device *device, const struct ks_task *task,
                         struct ks_tally *tally)
{
    /* A copy that no store can alias lets the compiler keep its fields in registers. */
    const struct ks_task own = *task;
    struct ks_tally result = {0};

    if (own.operation != KS_TASK_COMPARE || own.rank ||
        memcmp(own.data, own.expected, (size_t)own.count * (size_t)own.format.bytes) != 0)
        result = ks_task_run(&own, 0, 1);
    if (tally)
        *tally = result;
}

static void cpu_wait(struct ks_device *device)
{
}

static void cpu_begin_sample(struct ks_device *device, int slot, const struct ks_range *cold,
                             size_t cold_count)
{
    for (size_t i = 0; i < cold_count; i++)
        ks_processor_evict(cold[i].start, cold[i].bytes);
    ((struct cpu *)device)->started_s = ks_now_s();
}

static void cpu_end_sample(struct ks_device *device, int slot)
{
    struct cpu *cpu = (struct cpu *)device;

    cpu->sample_us[slot] = 1e6 * (ks_now_s() - cpu->started_s);
}

static double cpu_sample_us(struct ks_device *device, int slot)
{
    return ((struct cpu *)device)->sample_us[slot];
}

static const struct ks_device_ops cpu_ops = {
    .open = cpu_open,
    .allocate = cpu_allocate,
    .release = cpu_release,
    .upload = cpu_copy,
    .copy = cpu_copy,
    .zero = cpu_zero,
    .queue_task = cpu_run_task,
    .wait = cpu_wait,
    .begin_sample = cpu_begin_sample,
    .end_sample = cpu_end_sample,
    .sample_us = cpu_sample_us,
};

struct ks_device *ks_cpu_find(void)
{
    struct cpu *cpu = g_new0(struct cpu, 1);

    ks_target_parse("cpu", &cpu->target, NULL);
    double flops = ks_processor_flops(cpu->target.vector_bytes);
    cpu->info = (struct ks_device_info){
        .model = {.name = ks_processor_name(),
                  .backend = ks_backend_name(KS_BACKEND_CPU),
                  .arch = cpu->target.arch,
                  .units = ks_host_cores(),
                  .memory_bytes = ks_host_memory_bytes(),
                  .peak_flops_32 = flops,
                  .peak_flops_16 = flops,
                  .peak_flops_8 = flops,
                  .peak_bytes = ks_processor_bandwidth(),
                  /* A kernel may use every core, and a matrix unit 32 times as fast as FMA. */
                  .peak_margin = 32.0 * ks_host_cores()},
        .address = "cpu",
        .driver = ""};
    cpu->device = (struct ks_device){.ops = &cpu_ops,
                                     .found = &cpu->info,
                                     .found_count = 1,
                                     .sample_us = 20,
                                     .least_samples = 5,
                                     .least_limit_s = 1,
                                     .health_bytes = 1 << 16};
    return &cpu->device;
}
