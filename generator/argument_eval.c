/* argument_eval.c - an argument's value or layout, with every sum and product checked. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "generator/argument.h"

/* A value of an integer type. Expressions stop at INT64_MAX, so u64 does too. */
static int eval_integer(const struct ks_expr *expr, struct ks_variables variables,
                        const struct ks_signature *signature, int64_t *integer,
                        struct ks_error *err)
{
    const struct ks_format *format = &signature->type->format;
    bool is_signed = format->encoding == KS_SIGNED;
    int64_t most = INT64_MAX >> MAX(63 - 8 * format->bytes + is_signed, 0);
    char what[128];

    g_snprintf(what, sizeof what, "the %s '%.80s'", signature->type->name, signature->name);
    return ks_expr_integer(expr, variables, what, is_signed ? -most - 1 : 0, most, integer, err);
}

static int eval_scalar(const struct ks_expr *expr, struct ks_variables variables,
                       struct ks_argument *argument, struct ks_error *err)
{
    const struct ks_type *type = argument->signature.type;
    size_t bytes = (size_t)type->format.bytes;
    int64_t integer;
    double real;

    if (ks_type_is_integer(type)) {
        if (eval_integer(expr, variables, &argument->signature, &integer, err) < 0)
            return -1;
        memcpy(argument->scalar, (char *)&integer + (G_BYTE_ORDER == G_BIG_ENDIAN ? 8 - bytes : 0),
               bytes);
        return 0;
    }
    if (ks_expr_real(expr, variables, "a scalar", -INFINITY, &real, err) < 0)
        return -1;
    if (bytes == sizeof real) {
        memcpy(argument->scalar, &real, sizeof real);
        return 0;
    }
    if (fabs(real) > FLT_MAX)
        return ks_expr_fail(expr, variables, err, "%g is too large for the fp32 '%s'", real,
                            argument->signature.name);
    memcpy(argument->scalar, &(float){(float)real}, sizeof(float));
    return 0;
}

/* True unless each stride clears all that the shorter ones reach. The extent must be known to fit.
 */
static bool may_overlap(const struct ks_argument *buffer)
{
    for (int i = 0; i < buffer->rank; i++) {
        int64_t reach = 0;

        for (int j = 0; j < buffer->rank; j++)
            if (j != i && buffer->strides[j] <= buffer->strides[i])
                reach += (buffer->sizes[j] - 1) * buffer->strides[j];
        if (buffer->sizes[i] > 1 && buffer->strides[i] <= reach)
            return true;
    }
    return false;
}

static int fail_layout(const struct ks_argument_rule *rule, const struct ks_argument *buffer,
                       const char *cause, struct ks_error *err)
{
    g_autoptr(GString) sizes = g_string_new(NULL);

    for (int i = 0; i < buffer->rank; i++)
        g_string_append_printf(sizes, "%s%" G_GINT64_FORMAT, i ? " x " : "", buffer->sizes[i]);
    return ks_node_fail(rule->node, err, "the buffer '%s' of %s elements %s",
                        buffer->signature.name, sizes->str, cause);
}

static int eval_layout(const struct ks_argument_rule *rule, struct ks_variables variables,
                       struct ks_argument *buffer, struct ks_error *err)
{
    int64_t least = buffer->signature.role != KS_SCRATCH;
    int64_t most = KS_MAX_BUFFER_BYTES / buffer->signature.type->format.bytes;
    bool overflowed = false;

    buffer->count = buffer->extent = 1;
    for (int i = buffer->rank; i-- > 0;) {
        int64_t *size = &buffer->sizes[i], *stride = &buffer->strides[i], reach;

        *stride = buffer->count;
        if (ks_expr_integer(rule->sizes[i], variables, "a size", least, INT64_MAX, size, err) < 0 ||
            (rule->strides[i] && ks_expr_integer(rule->strides[i], variables, "a stride", 0,
                                                 INT64_MAX, stride, err) < 0))
            return -1;
        overflowed |= __builtin_mul_overflow(buffer->count, *size, &buffer->count);
        overflowed |= __builtin_mul_overflow(*size - 1, *stride, &reach);
        overflowed |= __builtin_add_overflow(buffer->extent, reach, &buffer->extent);
    }
    if (overflowed || buffer->count > most || buffer->extent > most)
        return fail_layout(rule, buffer, "is larger than any memory", err);
    if (buffer->count == 0)
        buffer->extent = 0;
    if (ks_role_is_output(buffer->signature.role) && may_overlap(buffer))
        return fail_layout(rule, buffer, "is an output, so its strides must not overlap", err);
    return 0;
}

static int eval_bound(const struct ks_expr *expr, struct ks_variables variables,
                      const struct ks_signature *signature, double *bound, struct ks_error *err)
{
    int64_t integer;

    if (!ks_type_is_integer(signature->type))
        return ks_expr_real(expr, variables, "a fill", -INFINITY, bound, err);
    if (eval_integer(expr, variables, signature, &integer, err) < 0)
        return -1;
    *bound = (double)integer;
    return 0;
}

static int check_files(const struct ks_argument_rule *rule, const struct ks_argument *buffer,
                       struct ks_error *err)
{
    int64_t bytes = buffer->extent * buffer->signature.type->format.bytes;

    for (const struct ks_given_rule *given = rule->given; given < rule->given + KS_GIVEN_COUNT;
         given++)
        if (given->file && (int64_t)given->content.size != bytes)
            return ks_node_fail(
                given->file, err, "%s has %zu bytes, but the buffer '%s' has %" G_GINT64_FORMAT,
                given->file->text, given->content.size, buffer->signature.name, bytes);
    return 0;
}

int ks_argument_eval(const struct ks_argument_rule *rule, struct ks_variables variables,
                     struct ks_argument *argument, struct ks_error *err)
{
    *argument = rule->fixed;
    if (!ks_role_is_buffer(argument->signature.role))
        return rule->value ? eval_scalar(rule->value, variables, argument, err) : 0;
    if (eval_layout(rule, variables, argument, err) < 0 || check_files(rule, argument, err) < 0)
        return -1;
    if (!rule->fill_min)
        return 0;
    if (eval_bound(rule->fill_min, variables, &argument->signature, &argument->fill_min, err) < 0 ||
        eval_bound(rule->fill_max, variables, &argument->signature, &argument->fill_max, err) < 0)
        return -1;
    if (argument->fill_min > argument->fill_max)
        return ks_expr_fail(rule->fill_max, variables, err,
                            "a fill's max, %g, is below its min, %g", argument->fill_max,
                            argument->fill_min);
    return 0;
}
