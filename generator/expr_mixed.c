/* expr_mixed.c - operators on floats, strings and lists. */
#include <math.h>
#include <string.h>

#include "generator/expr_tree.h"
#include "kernels/dispatch/division.h"

/* A long double holds every double and every 64-bit integer, so comparisons are exact. */
static long double exactly(struct ks_value number)
{
    return number.kind == KS_VALUE_FLOAT ? (long double)number.real : (long double)number.integer;
}

static bool are_equal(struct ks_value a, struct ks_value b)
{
    if (ks_value_is_number(a) && ks_value_is_number(b))
        return exactly(a) == exactly(b);
    if (a.kind != b.kind)
        return false;
    if (a.kind == KS_VALUE_STRING)
        return strcmp(a.string, b.string) == 0;
    if (a.list->is_tuple != b.list->is_tuple || a.list->count != b.list->count)
        return false;
    for (size_t i = 0; i < a.list->count; i++)
        if (!are_equal(a.list->items[i], b.list->items[i]))
            return false;
    return true;
}

static struct ks_value order(enum ks_op op, struct ks_value a, struct ks_value b,
                             struct ks_frame *frame)
{
    int64_t left, right = 0;

    if (ks_value_is_number(a) && ks_value_is_number(b)) {
        if (isunordered(exactly(a), exactly(b)))
            return ks_value_bool(false);
        left = (exactly(a) > exactly(b)) - (exactly(a) < exactly(b));
    } else if (a.kind == KS_VALUE_STRING && b.kind == KS_VALUE_STRING) {
        left = strcmp(a.string, b.string);
    } else if (a.kind == KS_VALUE_LIST && b.kind == KS_VALUE_LIST &&
               a.list->is_tuple == b.list->is_tuple) {
        for (size_t i = 0; i < MIN(a.list->count, b.list->count); i++)
            if (!are_equal(a.list->items[i], b.list->items[i]))
                return order(op, a.list->items[i], b.list->items[i], frame);
        left = (int64_t)a.list->count;
        right = (int64_t)b.list->count;
    } else {
        return ks_fault(frame, "values of different kinds have no order");
    }
    return ks_operate(op, ks_value_int(left), ks_value_int(right), frame);
}

static struct ks_value contains(struct ks_value whole, struct ks_value part, struct ks_frame *frame)
{
    if (whole.kind == KS_VALUE_STRING && part.kind == KS_VALUE_STRING)
        return ks_value_bool(strstr(whole.string, part.string));
    if (whole.kind != KS_VALUE_LIST)
        return ks_fault(frame, "'in' needs a list on its right, or two strings");
    frame->steps += (int64_t)whole.list->count;
    for (size_t i = 0; i < whole.list->count; i++)
        if (are_equal(whole.list->items[i], part))
            return ks_value_bool(true);
    return ks_value_bool(false);
}

static struct ks_value item_at(struct ks_value whole, struct ks_value index, struct ks_frame *frame)
{
    if (ks_value_is_number(whole) || !ks_value_is_integer(index))
        return ks_fault(frame, "x[i] needs a list or a string, and an integer");

    bool is_list = whole.kind == KS_VALUE_LIST;
    int64_t count = is_list ? (int64_t)whole.list->count : g_utf8_strlen(whole.string, -1);
    int64_t position = index.integer < 0 ? index.integer + count : index.integer;
    if (position < 0 || position >= count)
        return ks_fault(frame, "an index is out of range");
    if (is_list)
        return whole.list->items[position];

    g_autofree char *letter = g_utf8_substring(whole.string, position, position + 1);
    return ks_value_string(letter);
}

static struct ks_value join(const char *a, const char *b, struct ks_frame *frame)
{
    if (strlen(a) + strlen(b) > KS_EXPR_MAX_STRING)
        return ks_fault(frame, KS_FAULT_LONG);

    g_autofree char *joined = g_strconcat(a, b, NULL);
    frame->steps += (int64_t)strlen(joined);
    return ks_value_string(joined);
}

static struct ks_value divide(enum ks_op op, double a, double b, struct ks_frame *frame)
{
    if (b == 0)
        return ks_fault(frame, "division by zero");
    if (op == KS_OP_DIVIDE)
        return ks_value_float(a / b);
    return ks_value_float(op == KS_OP_MODULO ? ks_real_modulo(a, b) : ks_real_floor_divide(a, b));
}

static struct ks_value power(double base, double exponent, struct ks_frame *frame)
{
    double result = pow(base, exponent);

    if (isfinite(result) || !isfinite(base) || !isfinite(exponent))
        return ks_value_float(result);
    return ks_fault(frame, base == 0       ? "division by zero"
                           : isnan(result) ? "a negative number has no fractional power"
                                           : "the result is too large");
}

static struct ks_value calculate(enum ks_op op, double a, double b, struct ks_frame *frame)
{
    switch (op) {
    case KS_OP_ADD:
        return ks_value_float(a + b);
    case KS_OP_SUBTRACT:
        return ks_value_float(a - b);
    case KS_OP_MULTIPLY:
        return ks_value_float(a * b);
    case KS_OP_DIVIDE:
    case KS_OP_FLOOR_DIVIDE:
    case KS_OP_MODULO:
        return divide(op, a, b, frame);
    case KS_OP_POWER:
        return power(a, b, frame);
    default:
        return ks_fault(frame, "an operator on bits got a float");
    }
}

struct ks_value ks_operate_mixed(enum ks_op op, struct ks_value a, struct ks_value b,
                                 struct ks_frame *frame)
{
    if (op == KS_OP_INDEX)
        return item_at(a, b, frame);
    if (op == KS_OP_IN)
        return contains(b, a, frame);
    if (op == KS_OP_EQUAL || op == KS_OP_UNEQUAL)
        return ks_value_bool(are_equal(a, b) == (op == KS_OP_EQUAL));
    if (op >= KS_OP_LESS)
        return order(op, a, b, frame);
    if (ks_value_is_number(a) && ks_value_is_number(b))
        return calculate(op, ks_value_real(a), ks_value_real(b), frame);
    if (op == KS_OP_ADD && a.kind == KS_VALUE_STRING && b.kind == KS_VALUE_STRING)
        return join(a.string, b.string, frame);
    if (op == KS_OP_ADD && a.kind == KS_VALUE_LIST && b.kind == KS_VALUE_LIST)
        return ks_list_join(a, b, frame);
    if (op == KS_OP_MULTIPLY && a.kind == KS_VALUE_LIST && ks_value_is_integer(b))
        return ks_list_repeat(a, b.integer, frame);
    if (op == KS_OP_MULTIPLY && b.kind == KS_VALUE_LIST && ks_value_is_integer(a))
        return ks_list_repeat(b, a.integer, frame);
    return ks_fault(frame, "arithmetic got a string or a list");
}
