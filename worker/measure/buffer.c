#include "worker/measure/buffer.h"

#define ALIGNMENT 256
#define UPLOAD_BLOCK (1 << 18)
#define GAP_SEED 0x6761707321ULL

static size_t bytes_of(const struct ks_argument *argument)
{
    return (size_t)argument->extent * (size_t)argument->signature.type->format.bytes;
}

size_t ks_buffer_pitch(const struct ks_argument *argument)
{
    return (bytes_of(argument) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

size_t ks_buffer_span(const struct ks_argument *argument)
{
    return ks_buffer_pitch(argument) + 2 * KS_GUARD_BYTES;
}

void ks_buffer_place(struct ks_buffer *buffer, const struct ks_argument *argument, char *memory)
{
    *buffer = (struct ks_buffer){
        .argument = argument, .data = memory + KS_GUARD_BYTES, .bytes = bytes_of(argument)};
}

struct ks_task ks_buffer_task(const struct ks_buffer *buffer, enum ks_operation operation,
                              bool with_gaps)
{
    const struct ks_argument *argument = buffer->argument;
    struct ks_task task = {.operation = operation,
                           .format = argument->signature.type->format,
                           .data = buffer->data,
                           .count = argument->extent};

    G_STATIC_ASSERT(KS_VIEW_RANK == KS_MAX_RANK);
    if (!with_gaps && argument->count < argument->extent) {
        task.count = argument->count;
        task.rank = argument->rank;
        for (int axis = 0; axis < argument->rank; axis++) {
            task.sizes[axis] = argument->sizes[axis];
            task.strides[axis] = argument->strides[axis];
        }
    }
    return task;
}

static void queue_checksum(struct ks_device *device, struct ks_range range, struct ks_tally *tally)
{
    struct ks_task task = {
        .operation = KS_TASK_CHECKSUM, .data = range.start, .count = (long long)range.bytes};

    if (range.bytes)
        device->ops->queue_task(device, &task, tally);
}

void ks_seal_set(struct ks_seal *seal, struct ks_device *device, char *start, size_t bytes)
{
    *seal = (struct ks_seal){.range = {start, bytes}};
    queue_checksum(device, seal->range, &seal->sealed);
}

void ks_seal_read(struct ks_seal *seal, struct ks_device *device)
{
    queue_checksum(device, seal->range, &seal->read);
}

bool ks_seal_is_broken(const struct ks_seal *seal)
{
    return seal->read.checksum != seal->sealed.checksum;
}

/* Ordinary numbers that a stray store, sum or product is sure to change. */
static void make_noise(struct ks_task *task, uint64_t seed)
{
    task->operation = KS_TASK_UNIFORM;
    task->seed = seed;
    task->low = ks_is_float(task->format) ? 0.25 : 33;
    task->high = ks_is_float(task->format) ? 1 : 127;
}

/* An input lies between NaNs, which spoil the result of a kernel that reads too far. Other guards
 * must hold numbers, since arithmetic that runs over the end would leave a NaN as it was. */
static void fill_guard(struct ks_buffer *buffer, struct ks_device *device, struct ks_seal *seal,
                       char *start, uint64_t seed)
{
    struct ks_task task = ks_buffer_task(buffer, KS_TASK_POISON, true);

    task.data = start;
    task.count = (long long)KS_GUARD_BYTES / task.format.bytes;
    if (buffer->argument->signature.role != KS_IN)
        make_noise(&task, seed);
    device->ops->queue_task(device, &task, NULL);
    ks_seal_set(seal, device, start, KS_GUARD_BYTES);
}

int ks_buffer_upload(const struct ks_buffer *buffer, struct ks_device *device,
                     const struct ks_problem *problem, size_t position, enum ks_given which,
                     struct ks_error *err)
{
    int64_t bytes = buffer->argument->signature.type->format.bytes;
    g_autofree char *block = g_malloc((size_t)(UPLOAD_BLOCK * bytes));

    for (int64_t first = 0; first < buffer->argument->extent; first += UPLOAD_BLOCK) {
        int64_t count = MIN(UPLOAD_BLOCK, buffer->argument->extent - first);

        if (ks_problem_given(problem, position, which, first, count, block, err) < 0)
            return -1;
        device->ops->upload(device, buffer->data + first * bytes, block, (size_t)(count * bytes));
    }
    return 0;
}

int ks_buffer_fill(struct ks_buffer *buffer, struct ks_device *device,
                   const struct ks_problem *problem, size_t position, uint64_t seed,
                   struct ks_error *err)
{
    const struct ks_argument *argument = buffer->argument;
    uint64_t stream = ks_random(seed, (long long)position);
    struct ks_task task = ks_buffer_task(buffer, KS_TASK_UNIFORM, true);

    fill_guard(buffer, device, &buffer->before, buffer->data - KS_GUARD_BYTES,
               ks_random(stream, 1));
    fill_guard(buffer, device, &buffer->after, buffer->data + buffer->bytes, ks_random(stream, 2));
    if (argument->fill == KS_FILL_FORMULA) {
        if (ks_buffer_upload(buffer, device, problem, position, KS_GIVEN_FILL, err) < 0)
            return -1;
    } else if (argument->fill == KS_FILL_NONE) {
        ks_buffer_poison(buffer, device, NULL);
    } else {
        task.operation = argument->fill == KS_FILL_NORMAL ? KS_TASK_NORMAL : KS_TASK_UNIFORM;
        task.seed = ks_random(stream, 0);
        task.low = argument->fill_min;
        task.high = argument->fill_max;
        device->ops->queue_task(device, &task, NULL);
    }
    if (argument->signature.role == KS_IN)
        ks_seal_set(&buffer->content, device, buffer->data, buffer->bytes);
    return 0;
}

void ks_buffer_poison(const struct ks_buffer *buffer, struct ks_device *device,
                      const void *expected)
{
    struct ks_task task = ks_buffer_task(buffer, KS_TASK_POISON, false);

    if (task.rank) {
        struct ks_task gaps = ks_buffer_task(buffer, KS_TASK_UNIFORM, true);

        make_noise(&gaps, GAP_SEED);
        device->ops->queue_task(device, &gaps, NULL);
    }
    task.expected = expected;
    device->ops->queue_task(device, &task, NULL);
}

void ks_buffer_read_seals(struct ks_buffer *buffer, struct ks_device *device)
{
    ks_seal_read(&buffer->before, device);
    ks_seal_read(&buffer->after, device);
    ks_seal_read(&buffer->content, device);
}

int ks_buffer_judge_seals(const struct ks_buffer *buffer, struct ks_verdict *verdict)
{
    const char *name = buffer->argument->signature.name;

    if (ks_seal_is_broken(&buffer->after))
        return ks_verdict_fail(verdict, KS_WRONG, "writes past the end of %s", name);
    if (ks_seal_is_broken(&buffer->before))
        return ks_verdict_fail(verdict, KS_WRONG, "writes before the start of %s", name);
    if (ks_seal_is_broken(&buffer->content))
        return ks_verdict_fail(verdict, KS_WRONG, "changes its input %s", name);
    return 0;
}
