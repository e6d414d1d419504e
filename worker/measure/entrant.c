#include "worker/measure/entrant.h"

#include <fenv.h>
#include <inttypes.h>
#include <math.h>

/* Of one buffer: enough that any early access meets one, and few enough to take no time. */
#define MOST_FLIPPED (1 << 17)

static bool is_scratch(const struct ks_argument *argument)
{
    return argument->signature.role == KS_SCRATCH;
}

/* Allocating can take a GPU longer than measuring, so one block passes from instance to instance.
 */
static struct ks_range take_scratch(struct ks_device *device, size_t bytes)
{
    struct ks_range idle = device->idle_scratch;

    if (idle.bytes >= bytes) {
        device->idle_scratch = (struct ks_range){0};
        return idle;
    }
    ks_device_release_scratch(device);
    return (struct ks_range){device->ops->allocate(device, bytes), bytes};
}

int ks_entrant_fill_scratch(struct ks_entrant *entrant, struct ks_error *err)
{
    struct ks_rig *rig = entrant->rig;
    int64_t own_index = entrant->instance;
    const struct ks_problem *problem = ks_problem_resolve(rig->problem, &own_index, err);

    for (size_t i = 0; i < entrant->call.count; i++)
        if (entrant->scratch[i].data &&
            ks_buffer_fill(&entrant->scratch[i], rig->device, problem, i, rig->seed, err) < 0)
            return -1;
    return 0;
}

static int prepare_scratch(struct ks_entrant *entrant, struct ks_error *err)
{
    struct ks_rig *rig = entrant->rig;
    const struct ks_call *call = &entrant->call;
    double needed = 0;
    size_t used = 0;

    for (size_t i = 0; i < call->count; i++)
        if (is_scratch(&call->arguments[i]))
            needed += (double)ks_buffer_span(&call->arguments[i]);
    if (needed == 0)
        return 0;
    if (needed + (double)rig->bytes <= (double)rig->device->info->model.memory_bytes)
        entrant->memory = take_scratch(rig->device, (size_t)needed);
    if (!entrant->memory.start)
        return ks_fail(err, ENOMEM, "its scratch does not fit in the device's free memory");
    for (size_t i = 0; i < call->count; i++) {
        if (!is_scratch(&call->arguments[i]))
            continue;
        ks_buffer_place(&entrant->scratch[i], &call->arguments[i], entrant->memory.start + used);
        used += ks_buffer_span(&call->arguments[i]);
    }
    return ks_entrant_fill_scratch(entrant, err);
}

/* By name, since a baseline has its own list of arguments. */
static void find_operands(struct ks_entrant *entrant)
{
    const struct ks_rig *rig = entrant->rig;

    for (size_t i = 0; i < entrant->call.count; i++)
        for (size_t at = 0; at < rig->call.count; at++)
            if (g_str_equal(entrant->call.arguments[i].signature.name,
                            rig->call.arguments[at].signature.name))
                entrant->operands[i] = &rig->operands[at];
}

static int find_symbols(struct ks_entrant *entrant, struct ks_error *err)
{
    struct ks_device *device = entrant->rig->device;

    for (size_t i = 0; i < entrant->call.count; i++) {
        const char *name = entrant->call.arguments[i].symbol;

        if (!name)
            continue;

        size_t bytes = entrant->operands[i]->buffer.bytes;
        struct ks_range symbol = device->ops->find_symbol(device, &entrant->kernel, name);
        /* A reference with a source of its own may read the argument instead. */
        if (!symbol.start && entrant->instance == KS_UNIT_REFERENCE)
            continue;
        if (!symbol.start)
            return ks_fail(err, EINVAL,
                           "its code has no variable %s; it must be __constant__ or __device__, "
                           "outside any namespace, and not static",
                           name);
        if (symbol.bytes < bytes)
            return ks_fail(err, EINVAL,
                           "its variable %s has %zu bytes, too few for the argument's %zu", name,
                           symbol.bytes, bytes);
        entrant->symbols[i] = symbol.start;
    }
    return 0;
}

/* Before each use, since a module serves many shapes and seeds. */
static void fill_symbols(struct ks_entrant *entrant)
{
    struct ks_device *device = entrant->rig->device;

    for (size_t i = 0; i < entrant->call.count; i++)
        if (entrant->symbols[i])
            device->ops->copy(device, entrant->symbols[i], entrant->operands[i]->buffer.data,
                              entrant->operands[i]->buffer.bytes);
}

/* Scratch has no copies. */
static struct ks_range buffer_at(const struct ks_entrant *entrant, size_t position, int copy)
{
    const struct ks_operand *operand = entrant->operands[position];
    const struct ks_buffer *scratch = &entrant->scratch[position];

    if (is_scratch(&entrant->call.arguments[position]))
        return (struct ks_range){scratch->data, scratch->bytes};
    return (struct ks_range){ks_operand_copy(operand, copy), operand->buffer.bytes};
}

static int encode_maps(struct ks_entrant *entrant, struct ks_error *err)
{
    struct ks_device *device = entrant->rig->device;
    int copies = entrant->rig->copies;

    for (size_t i = 0; i < entrant->call.count; i++) {
        const struct ks_argument *argument = &entrant->call.arguments[i];

        if (argument->signature.role != KS_TENSOR_MAP)
            continue;
        entrant->maps[i] = g_new0(struct ks_encoded_map, copies);
        for (int copy = 0; copy < copies && argument->map.rank; copy++)
            if (device->ops->encode_map(device, argument,
                                        buffer_at(entrant, argument->map.of, copy).start,
                                        &entrant->maps[i][copy], err) < 0)
                return -1;
    }
    return 0;
}

struct ks_entrant *ks_entrant_create(struct ks_rig *rig, int64_t instance, enum ks_phase phase,
                                     const struct ks_kernel *kernel, double limit_s,
                                     struct ks_error *err)
{
    struct ks_entrant *entrant = g_new0(struct ks_entrant, 1);

    entrant->rig = rig;
    entrant->instance = instance;
    entrant->phase = phase;
    entrant->kernel = *kernel;
    entrant->limit_s = limit_s;
    if (ks_problem_call(rig->problem, instance, &entrant->call, err) == 0) {
        find_operands(entrant);
        if (find_symbols(entrant, err) == 0 && prepare_scratch(entrant, err) == 0 &&
            encode_maps(entrant, err) == 0)
            return entrant;
    }
    ks_entrant_destroy(entrant);
    return NULL;
}

void ks_entrant_destroy(struct ks_entrant *entrant)
{
    if (!entrant)
        return;
    struct ks_device *device = entrant->rig->device;
    device->ops->wait(device); /* queued tasks may still point into it */
    if (entrant->memory.start) {
        ks_device_release_scratch(device);
        device->idle_scratch = entrant->memory;
    }
    for (size_t i = 0; i < KS_MAX_ARGUMENTS; i++)
        g_free(entrant->maps[i]);
    g_free(entrant);
}

void ks_blame(struct ks_watch *watch, enum ks_phase phase, int64_t instance)
{
    if (phase == KS_PHASE_INSTANCE || instance >= 0) {
        if (watch->first_instance == -1)
            watch->first_instance = instance;
        watch->ran_others |= instance != watch->first_instance;
    }
    watch->instance = instance;
    watch->phase = phase;
}

/* A float loses or gains its largest factor. An integer, which may be an index, moves by one. */
static void list_flips(const struct ks_entrant *entrant, struct ks_flips *flips)
{
    G_STATIC_ASSERT(KS_MAX_FLIPS == KS_MAX_ARGUMENTS);
    flips->count = 0;
    for (size_t i = 0; i < entrant->call.count; i++) {
        const struct ks_argument *argument = &entrant->call.arguments[i];
        struct ks_format format = argument->signature.type->format;

        if (ks_role_is_buffer(argument->signature.role))
            flips->buffers[flips->count++] =
                (struct ks_flip){.data = buffer_at(entrant, i, 0).start,
                                 .count = argument->extent,
                                 .step = argument->extent / MOST_FLIPPED | 1,
                                 .mask = ks_is_float(format) ? ks_sign_bit(format) >> 1 : 1,
                                 .bytes = format.bytes};
    }
}

static int fail_launch(const struct ks_launch *launch, const char *cause,
                       struct ks_verdict *verdict)
{
    ks_verdict_explain(verdict,
                       "kernel %zu: grid %" PRId64 "x%" PRId64 "x%" PRId64 ", block %" PRId64
                       "x%" PRId64 "x%" PRId64 ", cluster %" PRId64 "x%" PRId64 "x%" PRId64
                       ", %" PRId64 " bytes of dynamic shared memory",
                       launch->kernel + 1, launch->grid[0], launch->grid[1], launch->grid[2],
                       launch->block[0], launch->block[1], launch->block[2], launch->cluster[0],
                       launch->cluster[1], launch->cluster[2], launch->shared_bytes);
    return ks_verdict_fail(verdict, KS_UNSUPPORTED, "%s", cause);
}

static int launch(struct ks_entrant *entrant, int copy, const struct ks_flips *late,
                  struct ks_verdict *verdict)
{
    struct ks_device *device = entrant->rig->device;
    struct ks_call *call = &entrant->call;
    void *arguments[KS_MAX_ARGUMENTS];
    struct ks_range buffers[KS_MAX_ARGUMENTS];
    struct ks_error err;

    for (size_t i = 0, passed = 0; i < call->count; i++) {
        struct ks_argument *argument = &call->arguments[i];

        if (argument->is_withheld)
            continue;
        if (!ks_role_is_buffer(argument->signature.role)) {
            arguments[passed++] =
                entrant->maps[i] ? entrant->maps[i][copy].bytes : argument->scalar;
            continue;
        }
        buffers[i] = buffer_at(entrant, i, copy);
        arguments[passed++] = &buffers[i].start;
        if (argument->zeroed && buffers[i].bytes)
            device->ops->zero(device, buffers[i].start, buffers[i].bytes);
    }
    if (entrant->kernel.call) {
        int code = entrant->kernel.call(arguments, device->stream);

        return code ? ks_verdict_fail(verdict, KS_UNSUPPORTED, "its entry returns %d", code) : 0;
    }
    for (const struct ks_launch *next = call->launches; next < call->launches + call->launch_count;
         next++)
        if (device->ops->launch_module(device, &entrant->kernel, next, arguments,
                                       next->overlap ? late : NULL, &err) < 0)
            return fail_launch(next, err.text, verdict);
    return 0;
}

static void finish_calls(struct ks_device *device)
{
    device->ops->wait(device);
    ks_watch_allow(device->watch, KS_OWN_WORK_S);
    /* A CPU kernel that set flush-to-zero or a rounding mode must not pass it on. */
    fesetenv(FE_DFL_ENV);
}

static int write_expected(struct ks_rig *rig, struct ks_verdict *verdict)
{
    struct ks_error err;

    for (size_t i = 0; i < rig->call.count; i++)
        if (rig->call.arguments[i].has_expected &&
            ks_buffer_upload(&rig->operands[i].buffer, rig->device, rig->problem, i,
                             KS_GIVEN_EXPECTED, &err) < 0)
            return ks_verdict_fail(verdict, KS_UNSUPPORTED, "%s", err.text);
    return 0;
}

int ks_entrant_call(struct ks_entrant *entrant, bool is_pressed, struct ks_verdict *verdict)
{
    struct ks_device *device = entrant->rig->device;
    struct ks_flips flips;

    list_flips(entrant, &flips);
    fill_symbols(entrant);
    ks_blame(device->watch, entrant->phase, entrant->instance);
    ks_watch_allow(device->watch, entrant->limit_s);
    int result = launch(entrant, 0, is_pressed ? &flips : NULL, verdict);
    finish_calls(device);
    if (result == 0 && entrant->instance == KS_UNIT_REFERENCE)
        return write_expected(entrant->rig, verdict);
    return result;
}

int ks_entrant_calls_per_sample(const struct ks_entrant *entrant, double call_us)
{
    const struct ks_rig *rig = entrant->rig;
    double calls = round(rig->device->sample_us / fmax(call_us, 1e-3));

    return (int)fmax(1, fmin(calls, rig->warm_cache ? KS_MAX_COPIES : rig->copies));
}

static size_t list_cold_ranges(const struct ks_rig *rig, int copies, struct ks_range *ranges)
{
    size_t count = 0;

    for (size_t i = 0; i < rig->call.count && !rig->warm_cache; i++) {
        const struct ks_operand *operand = &rig->operands[i];

        if (!operand->buffer.data)
            continue;
        ranges[count++] = (struct ks_range){operand->buffer.data, operand->buffer.bytes};
        ranges[count++] = (struct ks_range){
            operand->spare.start, (size_t)(copies - 1) * ks_buffer_pitch(operand->buffer.argument)};
    }
    return count;
}

int ks_entrant_sample(struct ks_entrant *entrant, int count, int calls, struct ks_verdict *verdict)
{
    struct ks_rig *rig = entrant->rig;
    struct ks_device *device = rig->device;
    struct ks_range cold[2 * KS_MAX_ARGUMENTS];
    int copies = MIN(calls, rig->copies), result = 0;
    size_t cold_count = list_cold_ranges(rig, copies, cold);
    /* A GPU runs the samples while we wait for the last, so the earlier ones' time is added. */
    double queued_s =
        entrant->samples.count ? 2e-6 * entrant->samples.us[0] * calls * (count - 1) : 0;

    g_assert(count <= KS_SAMPLE_SLOTS);
    fill_symbols(entrant);
    ks_blame(device->watch, entrant->phase, entrant->instance);
    for (int slot = 0; slot < count && result == 0; slot++) {
        ks_watch_allow(device->watch, KS_OWN_WORK_S);
        ks_rig_restore(rig, copies);
        device->ops->begin_sample(device, slot, cold, cold_count);
        ks_watch_allow(device->watch, entrant->limit_s + queued_s);
        for (int call = 0; call < calls && result == 0; call++)
            result = launch(entrant, call % copies, NULL, verdict);
        device->ops->end_sample(device, slot);
    }
    finish_calls(device);
    for (int slot = 0; slot < count && result == 0; slot++)
        ks_samples_add(&entrant->samples, fmax(device->ops->sample_us(device, slot) / calls, 1e-3));
    return result;
}
