/* expr_eval.c - the evaluator, and the integer arithmetic in which walking a space spends its time.
 */
#include "generator/expr_tree.h"
#include "kernels/dispatch/division.h"

#define INLINE static inline __attribute__((always_inline))

static struct ks_value checked(bool overflowed, const int64_t *result, struct ks_frame *frame)
{
    return overflowed ? ks_fault(frame, KS_FAULT_OVERFLOW) : ks_value_int(*result);
}

INLINE struct ks_value divide(enum ks_op op, int64_t a, int64_t b, struct ks_frame *frame)
{
    int64_t negated = 0;

    if (b == 0)
        return ks_fault(frame, "division by zero");
    if (op == KS_OP_DIVIDE)
        return ks_value_float(ks_divide_exactly(a, b));
    /* The processor traps on INT64_MIN / -1, even for the remainder. */
    if (b == -1)
        return checked(op != KS_OP_MODULO && __builtin_sub_overflow(0, a, &negated), &negated,
                       frame);

    return ks_value_int(op == KS_OP_MODULO ? ks_modulo(a, b) : ks_floor_divide(a, b));
}

static struct ks_value power(int64_t base, int64_t exponent, struct ks_frame *frame)
{
    int64_t result = 1;

    if (exponent < 0)
        return ks_operate_mixed(KS_OP_POWER, ks_value_float((double)base), ks_value_int(exponent),
                                frame);
    for (; exponent; exponent >>= 1)
        if (((exponent & 1) && __builtin_mul_overflow(result, base, &result)) ||
            (exponent > 1 && __builtin_mul_overflow(base, base, &base)))
            return ks_fault(frame, KS_FAULT_OVERFLOW);
    return ks_value_int(result);
}

static struct ks_value shift(enum ks_op op, int64_t a, int64_t count, struct ks_frame *frame)
{
    int64_t result = 0;

    if (count < 0)
        return ks_fault(frame, "a shift count is negative");
    if (op == KS_OP_SHIFT_RIGHT)
        return ks_value_int(a >> MIN(count, 63));
    return checked(a && (count > 63 || __builtin_mul_overflow(a, UINT64_C(1) << count, &result)),
                   &result, frame);
}

/* Bits of two bools are a bool. */
static struct ks_value bits(struct ks_value a, struct ks_value b, int64_t result)
{
    return (struct ks_value){.kind = a.kind == b.kind ? a.kind : KS_VALUE_INT, .integer = result};
}

INLINE struct ks_value operate(enum ks_op op, struct ks_value a, struct ks_value b,
                               struct ks_frame *frame)
{
    int64_t result;

    if (G_UNLIKELY(!ks_value_is_integer(a) || !ks_value_is_integer(b)))
        return ks_operate_mixed(op, a, b, frame);
    switch (op) {
    case KS_OP_ADD:
        return checked(__builtin_add_overflow(a.integer, b.integer, &result), &result, frame);
    case KS_OP_SUBTRACT:
        return checked(__builtin_sub_overflow(a.integer, b.integer, &result), &result, frame);
    case KS_OP_MULTIPLY:
        return checked(__builtin_mul_overflow(a.integer, b.integer, &result), &result, frame);
    case KS_OP_DIVIDE:
    case KS_OP_FLOOR_DIVIDE:
    case KS_OP_MODULO:
        return divide(op, a.integer, b.integer, frame);
    case KS_OP_POWER:
        return power(a.integer, b.integer, frame);
    case KS_OP_SHIFT_LEFT:
    case KS_OP_SHIFT_RIGHT:
        return shift(op, a.integer, b.integer, frame);
    case KS_OP_BIT_AND:
        return bits(a, b, a.integer & b.integer);
    case KS_OP_BIT_OR:
        return bits(a, b, a.integer | b.integer);
    case KS_OP_BIT_XOR:
        return bits(a, b, a.integer ^ b.integer);
    case KS_OP_LESS:
        return ks_value_bool(a.integer < b.integer);
    case KS_OP_AT_MOST:
        return ks_value_bool(a.integer <= b.integer);
    case KS_OP_GREATER:
        return ks_value_bool(a.integer > b.integer);
    case KS_OP_AT_LEAST:
        return ks_value_bool(a.integer >= b.integer);
    case KS_OP_EQUAL:
        return ks_value_bool(a.integer == b.integer);
    case KS_OP_UNEQUAL:
        return ks_value_bool(a.integer != b.integer);
    default:
        return ks_operate_mixed(op, a, b, frame);
    }
}

struct ks_value ks_operate(enum ks_op op, struct ks_value a, struct ks_value b,
                           struct ks_frame *frame)
{
    return operate(op, a, b, frame);
}

bool ks_is_true(struct ks_value value)
{
    if (G_LIKELY(ks_value_is_integer(value)))
        return value.integer;
    if (value.kind == KS_VALUE_FLOAT)
        return value.real != 0;
    return value.kind == KS_VALUE_STRING ? *value.string : value.list->count > 0;
}

static struct ks_value eval_branch(const struct ks_term *term, struct ks_frame *frame);

/* Half of all terms are leaves, which this spares a call. */
INLINE struct ks_value eval(const struct ks_term *term, struct ks_frame *frame)
{
    if (term->op > KS_OP_INPUT)
        return eval_branch(term, frame);
    if (term->op == KS_OP_PARAMETER)
        return frame->variables.parameters[term->slot];
    return term->op == KS_OP_INPUT ? frame->variables.inputs[term->slot] : term->constant;
}

static struct ks_value eval_list(const struct ks_term *term, struct ks_frame *frame)
{
    for (size_t i = 0; i < term->count; i++)
        term->list->items[i] = eval(term->operands[i], frame);
    return (struct ks_value){.kind = KS_VALUE_LIST, .list = term->list};
}

static struct ks_value call(const struct ks_function *function,
                            const struct ks_value_list *arguments, struct ks_frame *frame)
{
    for (size_t i = 0; function->takes_numbers && i < arguments->count; i++)
        if (!ks_value_is_number(arguments->items[i]))
            return ks_fault(frame, "a function of numbers got a string or a list");
    return function->call(arguments->items, arguments->count, frame);
}

static struct ks_value eval_branch(const struct ks_term *term, struct ks_frame *frame)
{
    frame->steps++;
    if (G_UNLIKELY(term->op == KS_OP_LIST || term->op == KS_OP_FOR))
        return term->op == KS_OP_LIST ? eval_list(term, frame) : ks_list_comprehend(term, frame);

    struct ks_value first = eval(term->operands[0], frame);
    if (G_LIKELY(term->op <= KS_OP_INDEX))
        return operate(term->op, first, eval(term->operands[1], frame), frame);
    if (term->op == KS_OP_CALL)
        return call(term->function, first.list, frame);
    if (term->op == KS_OP_CHOICE)
        return eval(term->operands[ks_is_true(first) ? 1 : 2], frame);
    return ks_is_true(first) == (term->op == KS_OP_OR) ? first : eval(term->operands[1], frame);
}

struct ks_value ks_term_eval(const struct ks_term *term, struct ks_frame *frame)
{
    return eval(term, frame);
}
