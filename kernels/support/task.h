/* task.h - the passes over a buffer that prepare and check a call. Compiled for the host and for
 * GPUs: each thread takes every `step`th element, and the threads' tallies are merged. */
#ifndef KS_TASK_H
#define KS_TASK_H
#include "element.h"

#define KS_TASK_THREADS 256
#define KS_VIEW_RANK 8

enum ks_operation {
    KS_TASK_UNIFORM,  /* fill with random values from `low` to `high` */
    KS_TASK_NORMAL,   /* fill with random values of mean 0 and deviation 1 */
    KS_TASK_POISON,   /* fill with NaN, or with integers far from those of `expected` */
    KS_TASK_CHECKSUM, /* of `count` bytes */
    KS_TASK_SURVEY,   /* count the non-finite elements, and sum the others' squares */
    KS_TASK_COMPARE   /* with `expected`, within low + high * |expected| */
};

struct ks_task {
    int operation; /* enum ks_operation */
    struct ks_format format;
    void *data;
    const void *expected;
    long long count;
    ks_bits seed;
    double low, high;
    /* With a rank of 0 the elements are adjacent. */
    long long rank, sizes[KS_VIEW_RANK], strides[KS_VIEW_RANK];
};

struct ks_tally {
    ks_bits checksum;
    double squares;
    long long wrong, not_finite, poisoned;
    /* The element that is furthest out, as a multiple of its tolerance. */
    double worst;
    long long worst_at;
    ks_bits worst_found, worst_expected;
};

#define KS_BEYOND_MEASURE 1e30

KS_INLINE void ks_tally_merge(struct ks_tally *sum, const struct ks_tally *part)
{
    sum->checksum += part->checksum;
    sum->squares += part->squares;
    sum->wrong += part->wrong;
    sum->not_finite += part->not_finite;
    sum->poisoned += part->poisoned;
    if (part->worst > sum->worst || (part->worst == sum->worst && part->worst_at < sum->worst_at)) {
        sum->worst = part->worst;
        sum->worst_at = part->worst_at;
        sum->worst_found = part->worst_found;
        sum->worst_expected = part->worst_expected;
    }
}

KS_INLINE long long ks_task_offset(const struct ks_task *task, long long element)
{
    long long offset = 0;

    if (!task->rank)
        return element;
    /* Fixed bounds keep a GPU from copying the arrays into local memory. */
    for (int axis = KS_VIEW_RANK - 1; axis >= 0; axis--) {
        if (axis < task->rank) {
            offset += element % task->sizes[axis] * task->strides[axis];
            element /= task->sizes[axis];
        }
    }
    return offset;
}

KS_INLINE ks_bits ks_task_draw(const struct ks_task *task, long long at)
{
    ks_bits bits = ks_random(task->seed, at);
    double unit = ks_double_of(bits >> 12 | 1023ULL << 52) - 1, value;

    if (task->operation == KS_TASK_NORMAL) {
        /* The sum of four uniform numbers: bell-shaped, and within 3.5 deviations. */
        int sum =
            (int)((bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48));
        value = (sum - 131070) * (1.7320508075688772 / 65536);
    } else if (ks_is_float(task->format)) {
        value = task->low + unit * (task->high - task->low);
    } else {
        value = task->low + (double)(ks_bits)(unit * (task->high - task->low + 1));
    }
    return ks_encode_element(task->format, value);
}

KS_INLINE ks_bits ks_task_poison(const struct ks_task *task, long long at)
{
    if (ks_is_float(task->format))
        return ks_nan(task->format);
    if (task->expected)
        return ks_load(task->expected, task->format.bytes, at) ^ ks_sign_bit(task->format);
    return 0xa5a5a5a5a5a5a5a5ULL;
}

KS_INLINE void ks_task_compare(const struct ks_task *task, long long at, struct ks_tally *tally)
{
    ks_bits found = ks_load(task->data, task->format.bytes, at);
    ks_bits expected = ks_load(task->expected, task->format.bytes, at);
    double excess = KS_BEYOND_MEASURE;

    if (found == expected)
        return;
    if (ks_is_finite(task->format, found)) {
        double want = ks_decode_element(task->format, expected);
        double error = ks_abs(ks_decode_element(task->format, found) - want);
        double tolerance = task->low + task->high * ks_abs(want);

        /* Zeros of either sign are equal; 64-bit integers that round alike are not. */
        if (error == 0 && ks_is_float(task->format))
            return;
        if (error <= tally->worst * tolerance && error < tolerance)
            return;
        if (error < KS_BEYOND_MEASURE * tolerance)
            excess = error / tolerance;
    } else {
        tally->not_finite++;
    }
    if (excess > 1) {
        tally->wrong++;
        tally->poisoned += found == ks_task_poison(task, at);
    }
    if (excess > tally->worst) {
        tally->worst = excess;
        tally->worst_at = at;
        tally->worst_found = found;
        tally->worst_expected = expected;
    }
}

KS_INLINE ks_bits ks_checksum_term(ks_bits word, long long at)
{
    ks_bits term = (word + (ks_bits)at * 0x9e3779b97f4a7c15ULL) * 0xbf58476d1ce4e5b9ULL;

    return term ^ term >> 29;
}

KS_INLINE ks_bits ks_task_checksum(const struct ks_task *task, long long first, long long step)
{
    const unsigned char *bytes = (const unsigned char *)task->data;
    long long head = (long long)(-(ks_bits)bytes & 7);

    if (head > task->count)
        head = task->count;
    const ks_bits *words = (const ks_bits *)(const void *)(bytes + head);
    long long count = (task->count - head) / 8, at = first;
    ks_bits sum = 0;

    /* Four loads in flight, since this pass also flushes a GPU's cache for every sample. */
    for (; at + 3 * step < count; at += 4 * step)
        for (int i = 0; i < 4; i++)
            sum += ks_checksum_term(words[at + i * step], at + i * step);
    for (; at < count; at += step)
        sum += ks_checksum_term(words[at], at);
    for (at = first; at < task->count - 8 * count; at += step)
        sum += ks_checksum_term(bytes[at < head ? at : at + 8 * count], ~at);
    return sum;
}

KS_INLINE struct ks_tally ks_task_run(const struct ks_task *task, long long first, long long step)
{
    struct ks_tally tally = {0, 0, 0, 0, 0, 0, 0, 0, 0};
    int bytes = task->format.bytes;

    if (task->operation == KS_TASK_CHECKSUM) {
        tally.checksum = ks_task_checksum(task, first, step);
        return tally;
    }
    for (long long element = first; element < task->count; element += step) {
        long long at = ks_task_offset(task, element);

        if (task->operation == KS_TASK_COMPARE) {
            ks_task_compare(task, at, &tally);
        } else if (task->operation == KS_TASK_POISON) {
            ks_store(task->data, bytes, at, ks_task_poison(task, at));
        } else if (task->operation != KS_TASK_SURVEY) {
            ks_store(task->data, bytes, at, ks_task_draw(task, at));
        } else {
            ks_bits found = ks_load(task->data, bytes, at);
            double value = ks_decode_element(task->format, found);

            if (ks_is_finite(task->format, found))
                tally.squares += value * value;
            else
                tally.not_finite++;
            tally.poisoned += found == ks_task_poison(task, at);
        }
    }
    return tally;
}
#endif
