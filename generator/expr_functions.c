/* expr_functions.c - the functions that expressions may call. */
#include <math.h>

#include "generator/expr_tree.h"
#include "generator/fnmatch.h"
#include "generator/type.h"

static struct ks_value extreme(enum ks_op beats, const struct ks_value *values, size_t count,
                               struct ks_frame *frame)
{
    if (count == 1) {
        if (values[0].kind != KS_VALUE_LIST || values[0].list->count == 0)
            return ks_fault(frame, "min() and max() need two values, or a list that is not empty");
        count = values[0].list->count;
        values = values[0].list->items;
    }

    struct ks_value best = values[0];
    for (size_t i = 1; i < count; i++)
        if (ks_operate(beats, values[i], best, frame).integer)
            best = values[i];
    return best;
}

static struct ks_value to_integer(double (*rounding)(double), struct ks_value number,
                                  struct ks_frame *frame)
{
    int64_t integer;

    if (number.kind == KS_VALUE_FLOAT)
        number.real = rounding(number.real);
    return ks_value_whole(number, &integer) ? ks_value_int(integer)
                                            : ks_fault(frame, KS_FAULT_OVERFLOW);
}

static struct ks_value call_min(const struct ks_value *values, size_t count, struct ks_frame *frame)
{
    return extreme(KS_OP_LESS, values, count, frame);
}

static struct ks_value call_max(const struct ks_value *values, size_t count, struct ks_frame *frame)
{
    return extreme(KS_OP_GREATER, values, count, frame);
}

static struct ks_value call_abs(const struct ks_value *values, size_t count, struct ks_frame *frame)
{
    if (values[0].kind == KS_VALUE_FLOAT)
        return ks_value_float(fabs(values[0].real));
    return ks_operate(KS_OP_MULTIPLY, ks_value_int(values[0].integer < 0 ? -1 : 1), values[0],
                      frame);
}

static struct ks_value call_int(const struct ks_value *values, size_t count, struct ks_frame *frame)
{
    return to_integer(trunc, values[0], frame);
}

static struct ks_value call_float(const struct ks_value *values, size_t count,
                                  struct ks_frame *frame)
{
    return ks_value_float(ks_value_real(values[0]));
}

static struct ks_value call_round(const struct ks_value *values, size_t count,
                                  struct ks_frame *frame)
{
    return to_integer(nearbyint, values[0], frame);
}

static struct ks_value call_len(const struct ks_value *values, size_t count, struct ks_frame *frame)
{
    if (ks_value_is_number(values[0]))
        return ks_fault(frame, "len() needs a list or a string");
    return ks_value_int(values[0].kind == KS_VALUE_LIST ? (int64_t)values[0].list->count
                                                        : g_utf8_strlen(values[0].string, -1));
}

static struct ks_value call_sum(const struct ks_value *values, size_t count, struct ks_frame *frame)
{
    struct ks_value sum = ks_value_int(0);

    if (values[0].kind != KS_VALUE_LIST)
        return ks_fault(frame, "sum() needs a list");
    for (size_t i = 0; i < values[0].list->count; i++)
        sum = ks_operate(KS_OP_ADD, sum, values[0].list->items[i], frame);
    return sum;
}

static struct ks_value call_ceil(const struct ks_value *values, size_t count,
                                 struct ks_frame *frame)
{
    return to_integer(ceil, values[0], frame);
}

static struct ks_value call_floor(const struct ks_value *values, size_t count,
                                  struct ks_frame *frame)
{
    return to_integer(floor, values[0], frame);
}

static struct ks_value call_sqrt(const struct ks_value *values, size_t count,
                                 struct ks_frame *frame)
{
    double real = ks_value_real(values[0]);

    return real < 0 ? ks_fault(frame, "sqrt() got a negative number") : ks_value_float(sqrt(real));
}

static struct ks_value call_log2(const struct ks_value *values, size_t count,
                                 struct ks_frame *frame)
{
    double real = ks_value_real(values[0]);

    return real <= 0 ? ks_fault(frame, "log2() needs a number above 0")
                     : ks_value_float(log2(real));
}

static struct ks_value call_gcd(const struct ks_value *values, size_t count, struct ks_frame *frame)
{
    struct ks_value divisor = ks_value_int(0);

    for (size_t i = 0; i < count; i++) {
        if (!ks_value_is_integer(values[i]))
            return ks_fault(frame, "gcd() needs integers");
        for (struct ks_value next = values[i]; next.integer;) {
            struct ks_value remainder = ks_operate(KS_OP_MODULO, divisor, next, frame);

            divisor = next;
            next = remainder;
        }
    }
    return call_abs(&divisor, 1, frame);
}

static struct ks_value call_cdiv(const struct ks_value *values, size_t count,
                                 struct ks_frame *frame)
{
    struct ks_value quotient = ks_operate(KS_OP_FLOOR_DIVIDE, values[0], values[1], frame);
    bool is_inexact = ks_is_true(ks_operate(KS_OP_MODULO, values[0], values[1], frame));

    return ks_operate(KS_OP_ADD, quotient, ks_value_int(is_inexact), frame);
}

static struct ks_value call_align(const struct ks_value *values, size_t count,
                                  struct ks_frame *frame)
{
    return ks_operate(KS_OP_MULTIPLY, call_cdiv(values, count, frame), values[1], frame);
}

static struct ks_value call_sizeof(const struct ks_value *values, size_t count,
                                   struct ks_frame *frame)
{
    const struct ks_type *type =
        values[0].kind == KS_VALUE_STRING ? ks_type_find(values[0].string) : NULL;

    return type ? ks_value_int(type->format.bytes)
                : ks_fault(frame, "sizeof() needs a type's name");
}

static struct ks_value join(const struct ks_value *items, size_t count, const char *separator,
                            struct ks_frame *frame)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (size_t i = 0; i < count; i++) {
        g_string_append(text, i ? separator : "");
        ks_value_append(text, items[i]);
        if (text->len > KS_EXPR_MAX_STRING)
            return ks_fault(frame, KS_FAULT_LONG);
    }
    frame->steps += (int64_t)text->len;
    return ks_value_string(text->str);
}

static struct ks_value call_str(const struct ks_value *values, size_t count, struct ks_frame *frame)
{
    return join(values, 1, "", frame);
}

static struct ks_value call_join(const struct ks_value *values, size_t count,
                                 struct ks_frame *frame)
{
    if (values[0].kind != KS_VALUE_LIST || values[1].kind != KS_VALUE_STRING)
        return ks_fault(frame, "join() needs a list and a string");
    return join(values[0].list->items, values[0].list->count, values[1].string, frame);
}

static struct ks_value call_lookup(const struct ks_value *values, size_t count,
                                   struct ks_frame *frame)
{
    static const char no_table[] = "lookup() needs a list of (key, value) pairs";

    if (values[0].kind != KS_VALUE_LIST)
        return ks_fault(frame, no_table);
    for (size_t i = 0; i < values[0].list->count; i++) {
        struct ks_value pair = values[0].list->items[i];

        frame->steps++;
        if (pair.kind != KS_VALUE_LIST || pair.list->count != 2)
            return ks_fault(frame, no_table);
        if (ks_operate(KS_OP_EQUAL, pair.list->items[0], values[1], frame).integer)
            return pair.list->items[1];
    }
    return count == 3 ? values[2] : ks_fault(frame, "lookup() finds no such key");
}

static struct ks_value call_fnmatch(const struct ks_value *values, size_t count,
                                    struct ks_frame *frame)
{
    if (values[0].kind != KS_VALUE_STRING || values[1].kind != KS_VALUE_STRING)
        return ks_fault(frame, "fnmatch() needs two strings");
    return ks_value_bool(ks_fnmatch(values[0].string, values[1].string));
}

const struct ks_function ks_functions[] = {
    {"min", 1, SIZE_MAX, false, call_min},
    {"max", 1, SIZE_MAX, false, call_max},
    {"abs", 1, 1, true, call_abs},
    {"int", 1, 1, true, call_int},
    {"float", 1, 1, true, call_float},
    {"round", 1, 1, true, call_round},
    {"len", 1, 1, false, call_len},
    {"range", 1, 3, true, ks_list_range},
    {"list", 1, 1, false, ks_list_copy},
    {"sum", 1, 1, false, call_sum},
    {"ceil", 1, 1, true, call_ceil},
    {"floor", 1, 1, true, call_floor},
    {"sqrt", 1, 1, true, call_sqrt},
    {"log2", 1, 1, true, call_log2},
    {"gcd", 2, SIZE_MAX, true, call_gcd},
    {"cdiv", 2, 2, true, call_cdiv},
    {"sizeof", 1, 1, false, call_sizeof},
    {"str", 1, 1, false, call_str},
    {"join", 2, 2, false, call_join},
    {"lookup", 2, 3, false, call_lookup},
    {"fnmatch", 2, 2, false, call_fnmatch},
    {"align", 2, 2, true, call_align},
    {NULL},
};
