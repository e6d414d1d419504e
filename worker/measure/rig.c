#include "worker/measure/rig.h"

#include <math.h>

#define ASSUMED_BYTES_PER_S 1e12

bool ks_operand_is_output(const struct ks_operand *operand)
{
    return operand->buffer.data && operand->buffer.argument->signature.role != KS_IN;
}

char *ks_operand_copy(const struct ks_operand *operand, int copy)
{
    return copy ? operand->spare.start +
                      (size_t)(copy - 1) * ks_buffer_pitch(operand->buffer.argument)
                : operand->buffer.data;
}

/* Enough that calls at the speed of memory, each on a copy of its own, fill one sample. */
static int copies_for(const struct ks_rig *rig)
{
    const struct ks_problem_facts *facts = ks_problem_facts(rig->problem);
    double peak = rig->device->info->model.peak_bytes;
    double moved = 1e-6 * rig->device->sample_us * (peak > 0 ? peak : ASSUMED_BYTES_PER_S);

    if (rig->warm_cache)
        return 1;
    return (int)fmax(
        1, fmin(moved / (double)(facts->input_bytes + facts->output_bytes), KS_MAX_COPIES));
}

static bool reserve(struct ks_rig *rig, struct ks_range *range, size_t bytes)
{
    if (!bytes)
        return true;
    *range = (struct ks_range){rig->device->ops->allocate(rig->device, bytes), bytes};
    rig->bytes += bytes;
    return range->start != NULL;
}

static bool place_operand(struct ks_rig *rig, struct ks_operand *operand,
                          const struct ks_argument *argument)
{
    enum ks_role role = argument->signature.role;
    size_t pitch = ks_buffer_pitch(argument);
    int spares = rig->copies - 1 + (role != KS_IN) + (role == KS_INOUT);

    if (!reserve(rig, &operand->memory, ks_buffer_span(argument)) ||
        !reserve(rig, &operand->spare, (size_t)spares * pitch))
        return false;
    ks_buffer_place(&operand->buffer, argument, operand->memory.start);
    return true;
}

struct ks_rig *ks_rig_create(struct ks_device *device, const struct ks_family *family,
                             const char *shape, struct ks_error *err)
{
    struct ks_rig *rig = g_new0(struct ks_rig, 1);

    rig->device = device;
    rig->timed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    rig->warm_cache = ks_family_facts(family)->warm_cache;
    rig->by_agreement = !ks_family_facts(family)->recipe.reference_entry;
    rig->problem = ks_problem_open(family, shape, device->info->model.units, err);
    if (!rig->problem || ks_problem_call(rig->problem, KS_UNIT_REFERENCE, &rig->call, err) < 0)
        goto fail;
    rig->copies = copies_for(rig);
    for (size_t i = 0; i < rig->call.count; i++) {
        const struct ks_argument *argument = &rig->call.arguments[i];
        enum ks_role role = argument->signature.role;

        if (ks_role_is_buffer(role) && role != KS_SCRATCH &&
            !place_operand(rig, &rig->operands[i], argument)) {
            ks_error_set(err, ENOMEM, "the device has too little free memory for %s",
                         argument->signature.name);
            goto fail;
        }
    }
    return rig;
fail:
    ks_rig_destroy(rig);
    return NULL;
}

void ks_rig_destroy(struct ks_rig *rig)
{
    if (!rig)
        return;
    for (size_t i = 0; i < rig->call.count; i++) {
        if (rig->operands[i].memory.start)
            rig->device->ops->release(rig->device, rig->operands[i].memory);
        if (rig->operands[i].spare.start)
            rig->device->ops->release(rig->device, rig->operands[i].spare);
    }
    g_hash_table_unref(rig->timed);
    ks_problem_destroy(rig->problem);
    g_free(rig);
}

int ks_rig_fill(struct ks_rig *rig, uint64_t seed, struct ks_error *err)
{
    struct ks_device *device = rig->device;

    rig->has_answer = rig->has_answer && seed == rig->seed;
    rig->seed = seed;
    for (size_t i = 0; i < rig->call.count; i++) {
        struct ks_operand *operand = &rig->operands[i];
        struct ks_buffer *buffer = &operand->buffer;

        if (!buffer->data)
            continue;
        if (ks_buffer_fill(buffer, device, rig->problem, i, seed, err) < 0)
            return -1;
        for (int copy = 1; copy < rig->copies; copy++)
            device->ops->copy(device, ks_operand_copy(operand, copy), buffer->data, buffer->bytes);
        if (buffer->argument->signature.role == KS_INOUT) {
            char *initial = ks_operand_copy(operand, rig->copies + 1);

            device->ops->copy(device, initial, buffer->data, buffer->bytes);
            ks_seal_set(&operand->initial, device, initial, buffer->bytes);
        }
    }
    device->ops->wait(device);
    return 0;
}

void ks_rig_restore(struct ks_rig *rig, int copies)
{
    for (size_t i = 0; i < rig->call.count; i++) {
        struct ks_range initial = rig->operands[i].initial.range;

        for (int copy = 0; copy < copies && initial.start; copy++)
            rig->device->ops->copy(rig->device, ks_operand_copy(&rig->operands[i], copy),
                                   initial.start, initial.bytes);
    }
}
