/* An AMD or NVIDIA GPU as a device. What differs between the two is in driver.c. */
#include <string.h>

#include "worker/measure/device.h"
#include "worker/measure/launch.h"

#define QUEUED_TALLIES 32
#define BLOCKS_PER_UNIT 3
#define LEAST_FLUSH_BYTES ((int64_t)32 << 20)
/* Without rest, an H100's power cap slowed one GEMM by up to 11% within 0.1 s, and its median
 * differed by 5% between runs. With this much, medians were within 0.2%. */
#define REST 2
/* On a busy H100, a trap has gone unreported for over 1 s, and so passed for a hang. */
#define LEAST_LIMIT_S 5
/* So few that they leave most of the GPU to the kernel that overlaps them. */
#define PRODUCER_BLOCKS 8

/* Host memory that the GPU reads and writes directly. */
struct mailbox {
    volatile long long released;
    _Alignas(256) struct ks_tally tallies[]; /* for each queued tally, one per block */
};

struct gpu {
    struct ks_device device;
    struct ks_driver driver;
    struct ks_gpu_facts *facts;
    void *support, *run_task, *hold_stream;
    void *starts[KS_SAMPLE_SLOTS], *stops[KS_SAMPLE_SLOTS];
    struct ks_task flush;
    unsigned max_blocks;
    struct mailbox *mailbox, *mailbox_address; /* as the host and as the GPU see it */
    long long ticket;
    struct {
        struct ks_tally *sum;
        unsigned blocks;
    } queued[QUEUED_TALLIES];
    size_t queued_count;
};

static struct gpu *gpu_of(struct ks_device *device)
{
    return (struct gpu *)device;
}

static void require(struct gpu *gpu, int code)
{
    if (code)
        ks_device_fault(&gpu->device, "%s", ks_driver_error(&gpu->driver, code));
}

#define CALL(gpu, function, ...) require(gpu, (gpu)->driver.function(__VA_ARGS__))

static void gpu_open(struct ks_device *device, size_t index)
{
    struct gpu *gpu = gpu_of(device);
    const struct ks_dialect *dialect = gpu->driver.dialect;
    void *context = NULL, *mailbox = NULL, *address = NULL;

    if (gpu->driver.device_set) {
        CALL(gpu, device_set, gpu->facts[index].handle);
    } else {
        CALL(gpu, context_retain, &context, gpu->facts[index].handle);
        CALL(gpu, context_set, context);
    }
    /* A blocking stream, so that a library which launches on the default one is timed too. */
    CALL(gpu, stream_create, &device->stream, 0);
    for (int slot = 0; slot < KS_SAMPLE_SLOTS; slot++) {
        CALL(gpu, event_create, &gpu->starts[slot], dialect->event_flags);
        CALL(gpu, event_create, &gpu->stops[slot], dialect->event_flags);
    }
    gpu->max_blocks = BLOCKS_PER_UNIT * (unsigned)device->found[index].model.units;
    CALL(gpu, allocate_host, &mailbox,
         sizeof(struct mailbox) + sizeof(struct ks_tally) * QUEUED_TALLIES * gpu->max_blocks,
         dialect->host_flags);
    CALL(gpu, host_address, &address, mailbox, 0);
    gpu->mailbox = mailbox;
    gpu->mailbox_address = address;
    gpu->mailbox->released = 0;
    /* Reading leaves clean lines. Written ones would be stored at the timed kernel's expense. */
    gpu->flush =
        (struct ks_task){.operation = KS_TASK_CHECKSUM,
                         .count = MAX(2 * gpu->facts[index].cache_bytes, LEAST_FLUSH_BYTES)};
    CALL(gpu, allocate, &gpu->flush.data, (size_t)gpu->flush.count);
}

static void gpu_wait(struct ks_device *device)
{
    struct gpu *gpu = gpu_of(device);

    require(gpu, gpu->driver.synchronize());
    /* A library shares HIP with us, and must not take a call that was refused earlier for its own.
     */
    if (gpu->driver.take_last_error)
        gpu->driver.take_last_error();
    for (size_t i = 0; i < gpu->queued_count; i++) {
        *gpu->queued[i].sum = (struct ks_tally){0};
        for (size_t block = 0; block < gpu->queued[i].blocks; block++)
            ks_tally_merge(gpu->queued[i].sum, &gpu->mailbox->tallies[i * gpu->max_blocks + block]);
    }
    gpu->queued_count = 0;
}

static void gpu_queue_task(struct ks_device *device, const struct ks_task *task,
                           struct ks_tally *tally)
{
    struct gpu *gpu = gpu_of(device);
    long long per_block = KS_TASK_THREADS * (task->operation == KS_TASK_CHECKSUM ? 32 : 4);
    unsigned blocks = (unsigned)CLAMP(task->count / per_block, 1, gpu->max_blocks);
    struct ks_tally *tallies = NULL;
    void *arguments[] = {(void *)task, &tallies};

    if (tally) {
        if (gpu->queued_count == QUEUED_TALLIES)
            gpu_wait(device);
        tallies = &gpu->mailbox_address->tallies[gpu->queued_count * gpu->max_blocks];
        gpu->queued[gpu->queued_count].sum = tally;
        gpu->queued[gpu->queued_count++].blocks = blocks;
    }
    CALL(gpu, launchers.launch, gpu->run_task, blocks, 1, 1, KS_TASK_THREADS, 1, 1, 0,
         device->stream, arguments, NULL);
}

static void hold_stream(struct gpu *gpu)
{
    const volatile long long *released = &gpu->mailbox_address->released;
    void *arguments[] = {&released, &gpu->ticket};

    CALL(gpu, launchers.launch, gpu->hold_stream, 1, 1, 1, 1, 1, 1, 0, gpu->device.stream,
         arguments, NULL);
}

static void gpu_load_support(struct ks_device *device, const void *image)
{
    struct gpu *gpu = gpu_of(device);
    struct ks_task noise = gpu->flush;

    CALL(gpu, module_load, &gpu->support, image);
    CALL(gpu, module_function, &gpu->run_task, gpu->support, "ks_run_task");
    CALL(gpu, module_function, &gpu->hold_stream, gpu->support, "ks_hold_stream");
    /* Each runs once now: code that loads lazily would wait behind a held stream. */
    noise.operation = KS_TASK_UNIFORM;
    noise.format = (struct ks_format){KS_UNSIGNED, 8, 0};
    noise.count /= 8;
    noise.high = 0x1p63;
    gpu_queue_task(device, &noise, NULL);
    hold_stream(gpu);
    gpu_wait(device);
}

static int gpu_load_module(struct ks_device *device, const void *image, const char *symbols,
                           struct ks_kernel *kernel, struct ks_error *err)
{
    struct gpu *gpu = gpu_of(device);
    int code = gpu->driver.module_load(&kernel->module, image);
    g_auto(GStrv) names = g_strsplit(symbols, " ", KS_MAX_LAUNCHES);

    for (size_t i = 0; names[i] && !code; i++) {
        code = gpu->driver.module_function(&kernel->functions[i], kernel->module, names[i]);
        if (!code)
            code = gpu->driver.function_get(&kernel->static_shared_bytes[i],
                                            gpu->driver.dialect->static_shared_bytes,
                                            kernel->functions[i]);
    }
    if (!code)
        return 0;
    gpu_wait(device); /* ends the process if the error is a lasting one */
    return ks_fail(err, EIO, "the device cannot load it: %s", ks_driver_error(&gpu->driver, code));
}

static struct ks_range gpu_find_symbol(struct ks_device *device, const struct ks_kernel *kernel,
                                       const char *name)
{
    void *address = NULL;
    size_t bytes = 0;

    if (gpu_of(device)->driver.module_global(&address, &bytes, kernel->module, name))
        return (struct ks_range){0};
    return (struct ks_range){address, bytes};
}

static int gpu_encode_map(struct ks_device *device, const struct ks_argument *argument, char *data,
                          struct ks_encoded_map *encoded, struct ks_error *err)
{
    const struct ks_driver *driver = &gpu_of(device)->driver;
    _Alignas(KS_MAP_BYTES) struct ks_encoded_map aligned = {0};
    int code = ks_driver_encode_map(driver, argument, data, &aligned);

    *encoded = aligned;
    return code ? ks_fail(err, EIO, "the driver refuses the map %s: %s", argument->signature.name,
                          ks_driver_error(driver, code))
                : 0;
}

/* The second pass waits for the next release. */
static void flip_and_flip_back_late(struct gpu *gpu, const struct ks_flips *flips)
{
    const volatile long long *released = NULL;
    void *function = NULL, *arguments[] = {(void *)flips, &released, &gpu->ticket};

    CALL(gpu, module_function, &function, gpu->support, "ks_flip_bits");
    CALL(gpu, launchers.launch, function, gpu->max_blocks, 1, 1, KS_TASK_THREADS, 1, 1, 0,
         gpu->device.stream, arguments, NULL);
    gpu->ticket++;
    released = &gpu->mailbox_address->released;
    CALL(gpu, launchers.launch, function, PRODUCER_BLOCKS, 1, 1, KS_TASK_THREADS, 1, 1, 0,
         gpu->device.stream, arguments, NULL);
}

static int gpu_launch_module(struct ks_device *device, const struct ks_kernel *kernel,
                             const struct ks_launch *launch, void **arguments,
                             const struct ks_flips *late, struct ks_error *err)
{
    struct gpu *gpu = gpu_of(device);
    int64_t shared_limit = gpu->facts[device->info - device->found].shared_bytes;
    int64_t static_bytes = kernel->static_shared_bytes[launch->kernel];

    /* HIP compares only the dynamic part with the limit, and lets the rest fault. */
    if (shared_limit && launch->shared_bytes > shared_limit - static_bytes)
        return ks_fail(err, EIO, "the device refuses its launch: it needs too much shared memory");
    if (late)
        flip_and_flip_back_late(gpu, late);

    int code = ks_driver_launch(&gpu->driver, kernel->functions[launch->kernel], launch,
                                device->stream, arguments);
    if (late || code)
        gpu->mailbox->released = gpu->ticket;
    if (!code)
        return 0;
    /* HIP refuses a block above the kernel's launch bounds as a "launch failure", which on CUDA is
     * a lasting fault. Whether the device still works tells the two kinds apart. */
    gpu_wait(device);
    return ks_fail(err, EIO, "the device refuses its launch: %s",
                   ks_driver_error(&gpu->driver, code));
}

static char *gpu_allocate(struct ks_device *device, size_t bytes)
{
    struct gpu *gpu = gpu_of(device);
    void *memory = NULL;
    int code = gpu->driver.allocate(&memory, bytes);

    if (code == KS_GPU_OUT_OF_MEMORY)
        return NULL;
    require(gpu, code);
    return memory;
}

static void gpu_release(struct ks_device *device, struct ks_range range)
{
    gpu_wait(device);
    CALL(gpu_of(device), release, range.start);
}

static void gpu_upload(struct ks_device *device, void *to, const void *from, size_t bytes)
{
    CALL(gpu_of(device), upload, to, from, bytes, device->stream);
    gpu_wait(device);
}

static void gpu_copy(struct ks_device *device, void *to, const void *from, size_t bytes)
{
    CALL(gpu_of(device), copy, to, from, bytes, device->stream);
}

static void gpu_zero(struct ks_device *device, void *to, size_t bytes)
{
    CALL(gpu_of(device), set_bytes, to, 0, bytes, device->stream);
}

static void gpu_begin_sample(struct ks_device *device, int slot, const struct ks_range *cold,
                             size_t cold_count)
{
    struct gpu *gpu = gpu_of(device);

    if (cold_count)
        gpu_queue_task(device, &gpu->flush, NULL);
    gpu->ticket++;
    hold_stream(gpu);
    CALL(gpu, event_record, gpu->starts[slot], device->stream);
}

static void gpu_end_sample(struct ks_device *device, int slot)
{
    struct gpu *gpu = gpu_of(device);

    CALL(gpu, event_record, gpu->stops[slot], device->stream);
    gpu->mailbox->released = gpu->ticket;
}

static double gpu_sample_us(struct ks_device *device, int slot)
{
    struct gpu *gpu = gpu_of(device);
    float ms = 0;

    CALL(gpu, event_elapsed, &ms, gpu->starts[slot], gpu->stops[slot]);
    return 1e3 * ms;
}

static const struct ks_device_ops gpu_ops = {
    .open = gpu_open,
    .load_support = gpu_load_support,
    .load_module = gpu_load_module,
    .find_symbol = gpu_find_symbol,
    .encode_map = gpu_encode_map,
    .launch_module = gpu_launch_module,
    .allocate = gpu_allocate,
    .release = gpu_release,
    .upload = gpu_upload,
    .copy = gpu_copy,
    .zero = gpu_zero,
    .queue_task = gpu_queue_task,
    .wait = gpu_wait,
    .begin_sample = gpu_begin_sample,
    .end_sample = gpu_end_sample,
    .sample_us = gpu_sample_us,
};

struct ks_device *ks_gpu_find(enum ks_backend backend, struct ks_error *err)
{
    g_autofree struct gpu *gpu = g_new0(struct gpu, 1);
    int count = 0;

    if (ks_driver_load(backend, &gpu->driver, err) < 0)
        return NULL;
    gpu->driver.device_count(&count);
    count = MIN(count, KS_MAX_WORKER_DEVICES);
    g_autofree struct ks_device_info *found = g_new(struct ks_device_info, count);
    g_autofree struct ks_gpu_facts *facts = g_new(struct ks_gpu_facts, count);
    for (int i = 0; i < count; i++)
        if (ks_driver_describe(&gpu->driver, i, &found[i], &facts[i], err) < 0)
            return NULL;
    gpu->facts = g_steal_pointer(&facts);
    gpu->device = (struct ks_device){.ops = &gpu_ops,
                                     .found = g_steal_pointer(&found),
                                     .found_count = (size_t)count,
                                     .sample_us = 200, /* a pair of events costs about 3 us */
                                     .least_samples = 2,
                                     .rest = REST,
                                     .least_limit_s = LEAST_LIMIT_S,
                                     .health_bytes = (size_t)256 << 20};
    return &g_steal_pointer(&gpu)->device;
}
