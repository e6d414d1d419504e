#include "export/plan_code.h"

#include <inttypes.h>

#include "export/interface.h"
#include "export/text.h"

struct writer {
    const struct ks_family *family;
    struct ks_translation *translation;
    const char *name;
    GString *body, *fills, *parameters;
};

/* Each of these appends ", " and one argument to the plan's body. */

static void add_value(struct writer *writer, const struct ks_expr *expr, int otherwise)
{
    if (expr)
        ks_translate(writer->translation, expr, g_string_append(writer->body, ", "));
    else
        g_string_append_printf(writer->body, ", integer(%d)", otherwise);
}

static void add_values(struct writer *writer, const struct ks_expr *const *exprs, int count,
                       int otherwise)
{
    gssize comma = (gssize)g_string_append(writer->body, ", (value[]){")->len;

    for (int i = 0; i < count; i++)
        add_value(writer, exprs[i], otherwise);
    g_string_append_c(g_string_erase(writer->body, comma, count ? 2 : 0), '}');
}

static void add_list(struct writer *writer, const struct ks_expr *const *exprs, int count)
{
    if (count && exprs[0])
        add_values(writer, exprs, count, 0);
    else
        g_string_append(writer->body, ", NULL");
}

static void begin_statement(struct writer *writer, const struct ks_expr *when)
{
    g_string_append(writer->body, "    ");
    if (!when)
        return;
    ks_translate(writer->translation, when, g_string_append(writer->body, "if (truth("));
    g_string_append(writer->body, "))\n        ");
}

static void plan_constraints(struct writer *writer)
{
    for (guint i = 0; i < writer->family->binding_count; i++) {
        const struct ks_expr *constraint = writer->family->shape_constraints->pdata[i];
        g_autofree char *cause =
            g_strdup_printf("the constraint %s is false", ks_expr_node(constraint)->text);

        g_string_append(writer->body, "    require(f");
        add_value(writer, constraint, 0);
        ks_append_c_string(g_string_append(writer->body, ", "), cause, -1);
        g_string_append(writer->body, ");\n");
    }
}

static void plan_argument(struct writer *writer, size_t position)
{
    const struct ks_argument_rule *rule = &writer->family->arguments[position];

    if (rule->value) {
        g_string_append_printf(writer->body, "    plan_scalar(call, %zu", position);
        add_value(writer, rule->value, 0);
    } else {
        g_string_append_printf(writer->body, "    plan_buffer(call, %zu, %d", position,
                               rule->fixed.rank);
        add_list(writer, rule->sizes, rule->fixed.rank);
        add_list(writer, rule->strides, rule->fixed.rank);
    }
    g_string_append(writer->body, ");\n");
}

static void plan_map(struct writer *writer, size_t position)
{
    const struct ks_map_rule *map = &writer->family->arguments[position].map;

    g_string_append_printf(writer->body, "    call->arguments[%zu].map.rank = 0;\n", position);
    begin_statement(writer, map->when);
    g_string_append_printf(writer->body, "plan_map(call, %zu, %zu, %d", position, map->of,
                           map->rank);
    add_list(writer, map->sizes, map->rank);
    add_list(writer, map->strides, map->rank);
    add_list(writer, map->box, map->rank);
    add_values(writer, (const struct ks_expr *[]){map->offset, map->swizzle, map->l2_promotion}, 3,
               0);
    g_string_append(writer->body, ");\n");
}

static void plan_launch(struct writer *writer, size_t kernel)
{
    const struct ks_launch_rule *rule = &writer->family->launches.rules[kernel];

    begin_statement(writer, rule->when);
    g_string_append_printf(writer->body, "plan_launch(call, %zu", kernel);
    add_values(writer, rule->grid, 3, 1);
    add_values(writer, rule->block, 3, 1);
    add_values(writer, rule->cluster, 3, 1);
    add_value(writer, rule->shared, 0);
    add_value(writer, rule->overlap, 0);
    g_string_append(writer->body, ");\n");
}

/* A kernel that accepts random values accepts the least of them throughout. */
static void describe_fill(struct writer *writer, size_t position)
{
    const struct ks_argument_rule *rule = &writer->family->arguments[position];
    const struct ks_given_rule *given = &rule->given[KS_GIVEN_FILL];
    const struct ks_expr *expr = given->formula ? given->formula : rule->fill_min;

    if (given->file) {
        ks_append_c_string(g_string_append(writer->parameters, ", .content = "),
                           given->content.data, (gssize)given->content.size);
        g_string_append_printf(writer->parameters, ", .content_bytes = %zu", given->content.size);
        return;
    }
    g_string_append_printf(writer->fills,
                           "static value %s_fill%zu(struct frame *f)\n{\n    return ", writer->name,
                           position);
    if (expr)
        ks_translate(writer->translation, expr, writer->fills);
    else
        g_string_append_printf(writer->fills, "real(%a)", rule->fixed.fill_min);
    g_string_append(writer->fills, ";\n}\n\n");
    g_string_append_printf(writer->parameters, ", .fill = %s_fill%zu, .fill_varies = %d",
                           writer->name, position, rule->fixed.fill == KS_FILL_FORMULA);
}

static void describe_parameter(struct writer *writer, size_t position, int given)
{
    const struct ks_argument_rule *rule = &writer->family->arguments[position];
    const struct ks_signature *signature = &rule->fixed.signature;
    struct ks_format format = signature->type->format;

    ks_append_c_string(g_string_append(writer->parameters, "    {"), signature->name, -1);
    g_string_append_printf(writer->parameters,
                           ", \"%s\", {%d, %d, %d}, .role = %d, .given = %d, .zeroed = %d, "
                           ".is_withheld = %d",
                           signature->type->name, format.encoding, format.bytes,
                           format.mantissa_bits, signature->role, given, rule->fixed.zeroed,
                           rule->fixed.is_withheld);
    if (rule->fixed.symbol)
        ks_append_c_string(g_string_append(writer->parameters, ", .symbol = "), rule->fixed.symbol,
                           -1);
    if (signature->role == KS_SCRATCH && rule->fixed.fill != KS_FILL_NONE)
        describe_fill(writer, position);
    g_string_append(writer->parameters, "},\n");
}

struct ks_translation *ks_plan_code(const struct ks_family *family, uint64_t varying,
                                    const char *name, GString *code, struct ks_error *err)
{
    g_autofree char *prefix = g_strconcat(name, "_term", NULL);
    g_autoptr(ks_translation) translation = ks_translation_create(varying, prefix, code);
    g_autoptr(GString) body = g_string_new(NULL);
    g_autoptr(GString) fills = g_string_new(NULL);
    g_autoptr(GString) parameters = g_string_new(NULL);
    struct writer writer = {family, translation, name, body, fills, parameters};
    struct ks_launch_limits limits = ks_launch_limits_of(&family->facts.target);
    int given = 0;

    plan_constraints(&writer);
    for (size_t i = 0; i < family->argument_count; i++) {
        describe_parameter(&writer, i,
                           ks_argument_is_callers(&family->arguments[i]) ? given++ : -1);
        if (family->arguments[i].fixed.signature.role != KS_TENSOR_MAP)
            plan_argument(&writer, i);
    }
    for (size_t i = 0; i < family->argument_count; i++)
        if (family->arguments[i].fixed.signature.role == KS_TENSOR_MAP)
            plan_map(&writer, i);
    for (size_t i = 0; i < family->launches.count; i++)
        plan_launch(&writer, ks_launches_in_turn(&family->launches, i));
    g_string_append_printf(
        code,
        "%sstatic void %s_plan(struct frame *f, struct call *call)\n{\n%s}\n\n"
        "static const struct sweep %s = {(const struct parameter[]){\n%s}, %zu, {%" PRId64
        ", %d}, %s_plan};\n\n",
        fills->str, name, body->str, name, parameters->str, family->argument_count,
        limits.shared_bytes, limits.is_sm90_or_later, name);
    return ks_translation_check(translation, err) < 0 ? NULL : g_steal_pointer(&translation);
}
