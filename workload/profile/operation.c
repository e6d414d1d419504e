#include "workload/profile/operation.h"

#include <math.h>
#include <string.h>

#define MAX_SIZE ((int64_t)1 << 40)

bool ks_operation_has_shape(const struct ks_operation *operation)
{
    for (size_t i = 0; operation->type && i < operation->type->trait_count; i++)
        if (operation->type->traits[i].role == KS_TRAIT_DIM && !operation->is_known[i])
            return false;
    return operation->type != NULL;
}

bool ks_operation_set(struct ks_operation *operation, size_t trait, struct ks_value value)
{
    if (operation->type->traits[trait].role != KS_TRAIT_OPTION &&
        (value.kind != KS_VALUE_INT || value.integer < 1 || value.integer > MAX_SIZE))
        return false;
    operation->values[trait] = value;
    return operation->is_known[trait] = true;
}

static int find_trait(const struct ks_op_type *type, const char *key)
{
    for (size_t i = 0; i < type->trait_count; i++)
        if (g_ascii_strcasecmp(type->traits[i].name, key) == 0 ||
            ks_node_find(type->traits[i].aliases, key) >= 0)
            return (int)i;
    return -1;
}

static int refuse_key(const struct ks_op_type *type, const struct ks_node *key,
                      struct ks_error *err)
{
    g_autoptr(GString) known = g_string_new(NULL);

    for (size_t i = 0; i < type->trait_count; i++)
        g_string_append_printf(known, "%s, ", type->traits[i].name);
    return ks_node_fail(key, err, "%s has no '%.200s', only %sdtype", type->name, key->text,
                        known->str);
}

int ks_operation_read(struct ks_operation *operation, const struct ks_node *map,
                      struct ks_error *err)
{
    if (map->kind != KS_NODE_MAP)
        return ks_node_fail(map, err, "a shape must be a map, such as {%s: 1024}",
                            operation->type->traits[0].name);
    for (size_t i = 0; i < map->count; i++) {
        const struct ks_node *key = map->keys[i], *item = map->items[i];
        int trait = find_trait(operation->type, key->text);
        struct ks_value value;

        if (item->kind != KS_NODE_SCALAR)
            return ks_node_fail(key, err, "'%.200s' needs one value", key->text);
        if (g_ascii_strcasecmp(key->text, "dtype") == 0) {
            if (!(operation->dtype = ks_type_find(item->text)))
                return ks_node_fail(item, err, "unknown dtype '%.200s'", item->text);
            continue;
        }
        if (trait < 0)
            return refuse_key(operation->type, key, err);
        if (ks_literal_fold(item, &value, err) < 0)
            return -1;
        if (!ks_operation_set(operation, trait, value))
            return ks_node_fail(item, err,
                                "'%s' must be a whole number from 1 to 2^40, not '%.200s'",
                                key->text, item->text);
    }
    return 0;
}

struct ks_value ks_operation_usual(const struct ks_operation *operation, size_t trait)
{
    struct ks_value value;
    struct ks_error err;

    if (ks_expr_eval(operation->type->traits[trait].usual,
                     (struct ks_variables){.inputs = operation->values}, &value, &err) < 0)
        g_error("%s", err.text);
    return value;
}

struct ks_value ks_operation_value(const struct ks_operation *operation, size_t trait)
{
    return operation->is_known[trait] ? operation->values[trait]
                                      : ks_operation_usual(operation, trait);
}

bool ks_operation_needs(const struct ks_operation *operation, size_t trait)
{
    if (operation->type->traits[trait].role == KS_TRAIT_DIM)
        return true;

    g_autofree char *own = ks_value_text(ks_operation_value(operation, trait));
    g_autofree char *usual = ks_value_text(ks_operation_usual(operation, trait));
    return strcmp(own, usual) != 0;
}

void ks_operation_append(GString *text, const struct ks_operation *operation)
{
    for (size_t i = 0; i < operation->type->trait_count; i++) {
        const struct ks_trait *trait = &operation->type->traits[i];

        if (ks_operation_needs(operation, i)) {
            g_string_append_printf(text, "%s%s=", i ? " " : "", trait->name);
            ks_value_append(text, operation->values[i]);
        }
    }
    if (operation->dtype)
        g_string_append_printf(text, " %s", operation->dtype->name);
}

struct ks_operation ks_operation_scale(const struct ks_operation *operation, double factor)
{
    struct ks_operation scaled = *operation;

    for (size_t i = 0; i < operation->type->trait_count; i++) {
        if (operation->type->traits[i].role == KS_TRAIT_OPTION)
            continue;
        scaled.is_known[i] = ks_operation_needs(operation, i);
        if (scaled.is_known[i])
            scaled.values[i].integer =
                (int64_t)fmax(1, nearbyint((double)operation->values[i].integer * factor));
    }
    return scaled;
}

bool ks_operation_cost(const struct ks_operation *operation, double *flops, double *bytes)
{
    const struct ks_op_type *type = operation->type;
    struct ks_value inputs[KS_MAX_TRAITS + 1];
    struct ks_variables variables = {.inputs = inputs};
    struct ks_error ignored;

    if (!ks_operation_has_shape(operation) || !operation->dtype)
        return false;
    for (size_t i = 0; i < type->trait_count; i++)
        inputs[i] = ks_operation_value(operation, i);
    inputs[type->trait_count] = ks_value_int(operation->dtype->format.bytes);
    return ks_expr_real(type->flops, variables, "flops", 0, flops, &ignored) == 0 &&
           ks_expr_real(type->bytes, variables, "bytes", 1, bytes, &ignored) == 0;
}
