#include "worker/measure/verify.h"

#include <math.h>

/* With fewer outputs than this, sums that happen to cancel can hide how large their terms were,
 * and make the tolerance too tight. The reference then also runs on other inputs, for scale. */
#define FEW_OUTPUTS 8
#define DRAWS_FOR_FEW 4

/* Call once, and queue `operation` over each output. Fails if anything else was written. */
static int call_and_read(struct ks_entrant *entrant, enum ks_operation operation, bool is_pressed,
                         struct ks_tally *tallies, struct ks_verdict *verdict)
{
    struct ks_rig *rig = entrant->rig;
    struct ks_device *device = rig->device;
    bool comparing = operation == KS_TASK_COMPARE;
    int damaged = 0;

    ks_rig_restore(rig, 1);
    for (size_t i = 0; i < rig->call.count; i++)
        if (rig->call.arguments[i].signature.role == KS_OUT)
            ks_buffer_poison(&rig->operands[i].buffer, device,
                             comparing ? rig->operands[i].expected.range.start : NULL);
    int refused = ks_entrant_call(entrant, is_pressed, verdict);
    for (size_t i = 0; i < rig->call.count; i++) {
        struct ks_operand *operand = &rig->operands[i];

        ks_buffer_read_seals(&operand->buffer, device);
        ks_seal_read(&operand->initial, device);
        ks_seal_read(&operand->expected, device);
        if (ks_operand_is_output(operand)) {
            struct ks_task task = ks_buffer_task(&operand->buffer, operation, comparing);

            task.expected = comparing ? operand->expected.range.start : NULL;
            task.low = operand->tolerance.absolute;
            task.high = operand->tolerance.relative;
            device->ops->queue_task(device, &task, &tallies[i]);
        }
    }
    for (size_t i = 0; i < entrant->call.count; i++)
        ks_buffer_read_seals(&entrant->scratch[i], device);
    device->ops->wait(device);
    for (size_t i = entrant->call.count; i-- > 0;)
        if (entrant->scratch[i].data && ks_buffer_judge_seals(&entrant->scratch[i], verdict) < 0)
            damaged = -1;
    for (size_t i = rig->call.count; i-- > 0;) {
        struct ks_operand *operand = &rig->operands[i];

        if (ks_seal_is_broken(&operand->initial) ||
            (comparing && ks_seal_is_broken(&operand->expected))) {
            damaged = ks_verdict_fail(verdict, KS_WRONG, "writes far outside its buffers");
            rig->has_answer = false;
        }
        if (operand->buffer.data && ks_buffer_judge_seals(&operand->buffer, verdict) < 0)
            damaged = -1;
    }
    if (damaged)
        ks_rig_fill(rig, rig->seed, NULL); /* it has been filled like this before */
    return refused || damaged ? -1 : 0;
}

static int draws_needed(const struct ks_rig *rig)
{
    const struct ks_problem_facts *facts = ks_problem_facts(rig->problem);

    for (size_t i = 0; i < rig->call.count && facts->sum_length > 1 && !facts->has_tolerance; i++) {
        const struct ks_argument *argument = &rig->call.arguments[i];

        if (ks_operand_is_output(&rig->operands[i]) && argument->count < FEW_OUTPUTS &&
            ks_is_float(argument->signature.type->format))
            return DRAWS_FOR_FEW;
    }
    return 1;
}

static int fail_not_finite(const struct ks_argument *argument, const struct ks_tally *tally,
                           struct ks_verdict *verdict)
{
    ks_verdict_explain(verdict,
                       "%lld of %lld elements; either it does not write them (then make the role "
                       "inout), or the inputs need another fill",
                       tally->not_finite, (long long)argument->count);
    return ks_verdict_fail(verdict, KS_WRONG, "leaves NaN or infinity in %s",
                           argument->signature.name);
}

static bool has_random_input(const struct ks_call *call)
{
    for (const struct ks_argument *argument = call->arguments;
         argument < call->arguments + call->count; argument++)
        if (argument->signature.role != KS_SCRATCH &&
            (argument->fill == KS_FILL_NORMAL || argument->fill_min < argument->fill_max))
            return true;
    return false;
}

static bool shows_work(const struct ks_operand *operand, struct ks_device *device)
{
    const struct ks_argument *argument = operand->buffer.argument;
    struct ks_task task = ks_buffer_task(&operand->buffer, KS_TASK_SURVEY, false);
    struct ks_tally survey;
    struct ks_seal now;

    /* A count or an index may well be zero. */
    if (argument->count < FEW_OUTPUTS && !ks_is_float(task.format))
        return true;
    device->ops->queue_task(device, &task, &survey);
    ks_seal_set(&now, device, operand->buffer.data, operand->buffer.bytes);
    device->ops->wait(device);
    if (argument->signature.role == KS_INOUT
            ? now.sealed.checksum == operand->initial.sealed.checksum
            : survey.poisoned == argument->count)
        return false;
    return survey.squares > 0 || survey.not_finite;
}

/* Kernels that do nothing all agree, so with no reference their answer must not count. It may be
 * the right one only for inputs that are not random. */
static int refuse_idleness(const struct ks_rig *rig, struct ks_verdict *verdict)
{
    if (!rig->by_agreement || !has_random_input(&rig->call))
        return 0;
    for (size_t i = 0; i < rig->call.count; i++)
        if (ks_operand_is_output(&rig->operands[i]) && shows_work(&rig->operands[i], rig->device))
            return 0;
    ks_verdict_explain(verdict, "if that is right, give the family a reference");
    return ks_verdict_fail(verdict, KS_WRONG, "leaves every output untouched or all zero");
}

int ks_verify_set_answer(struct ks_entrant *reference, uint64_t seed, struct ks_verdict *verdict)
{
    struct ks_rig *rig = reference->rig;
    struct ks_tally tallies[KS_MAX_ARGUMENTS] = {0};
    double squares[KS_MAX_ARGUMENTS] = {0};
    int draws = draws_needed(rig);
    struct ks_error err;

    rig->has_answer = false;
    g_hash_table_remove_all(rig->timed);
    for (int draw = draws - 1; draw >= 0; draw--) {
        if (ks_rig_fill(rig, draw ? ks_random(seed, -draw - 1) : seed, &err) < 0)
            return ks_verdict_fail(verdict, KS_UNSUPPORTED, "%s", err.text);
        if (call_and_read(reference, KS_TASK_SURVEY, false, tallies, verdict) < 0)
            return -1;
        for (size_t i = 0; i < rig->call.count; i++) {
            if (tallies[i].not_finite)
                return fail_not_finite(&rig->call.arguments[i], &tallies[i], verdict);
            squares[i] += tallies[i].squares;
        }
    }
    if (refuse_idleness(rig, verdict) < 0)
        return -1;
    for (size_t i = 0; i < rig->call.count; i++) {
        struct ks_operand *operand = &rig->operands[i];
        const struct ks_argument *argument = &rig->call.arguments[i];

        if (!ks_operand_is_output(operand))
            continue;
        char *expected = ks_operand_copy(operand, rig->copies);
        rig->device->ops->copy(rig->device, expected, operand->buffer.data, operand->buffer.bytes);
        ks_seal_set(&operand->expected, rig->device, expected, operand->buffer.bytes);
        operand->tolerance =
            ks_tolerance_for(ks_problem_facts(rig->problem), argument->signature.type->format,
                             sqrt(fmin(squares[i], G_MAXDOUBLE) / (double)argument->count / draws));
    }
    rig->device->ops->wait(rig->device);
    rig->has_answer = true;
    return 0;
}

static int fail_output(const struct ks_rig *rig, const struct ks_argument *argument,
                       const struct ks_tally *tally, struct ks_verdict *verdict)
{
    struct ks_format format = argument->signature.type->format;
    const char *name = argument->signature.name;

    ks_verdict_explain(verdict, "%lld of %lld elements; %s[%lld] is %.9g, not %.9g", tally->wrong,
                       (long long)argument->count, name, tally->worst_at,
                       ks_decode_element(format, tally->worst_found),
                       ks_decode_element(format, tally->worst_expected));
    if (tally->poisoned == tally->wrong && argument->signature.role == KS_OUT)
        return ks_verdict_fail(verdict, KS_WRONG, "leaves %s of %s unwritten",
                               tally->wrong == argument->count ? "all" : "part", name);
    if (tally->not_finite)
        return ks_verdict_fail(verdict, KS_WRONG, "gives NaN or infinity in %s", name);
    if (refuse_idleness(rig, verdict) < 0)
        return -1;
    if (rig->by_agreement)
        return ks_verdict_fail(verdict, KS_WRONG, KS_CAUSE_DISAGREES);
    return ks_verdict_fail(verdict, KS_WRONG, "%s differs from the reference", name);
}

static int call_and_compare(struct ks_entrant *entrant, bool is_pressed, struct ks_verdict *verdict)
{
    const struct ks_rig *rig = entrant->rig;
    struct ks_tally tallies[KS_MAX_ARGUMENTS] = {0};

    if (call_and_read(entrant, KS_TASK_COMPARE, is_pressed, tallies, verdict) < 0)
        return -1;
    for (size_t i = 0; i < rig->call.count; i++) {
        verdict->error = fmax(verdict->error, tallies[i].worst);
        if (tallies[i].wrong)
            return fail_output(rig, &rig->call.arguments[i], &tallies[i], verdict);
    }
    return 0;
}

static bool has_overlap(const struct ks_call *call)
{
    for (size_t i = 0; i < call->launch_count; i++)
        if (call->launches[i].overlap)
            return true;
    return false;
}

int ks_verify(struct ks_entrant *entrant, struct ks_verdict *verdict)
{
    if (call_and_compare(entrant, true, verdict) == 0)
        return 0;
    if (verdict->status == KS_WRONG && has_overlap(&entrant->call) && entrant->rig->has_answer &&
        ks_entrant_fill_scratch(entrant, NULL) == 0 &&
        call_and_compare(entrant, false, &(struct ks_verdict){0}) == 0)
        return ks_verdict_fail(verdict, KS_WRONG,
                               "has overlap, but uses a buffer before it waits for the kernel "
                               "before it");
    return -1;
}
