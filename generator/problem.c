/* problem.c - a problem's dimensions, figures and calls. */
#include <math.h>
#include <string.h>

#include "generator/problem_private.h"
#include "kernels/support/element.h"

static bool is_quiet(const struct ks_family *family, struct ks_setting dim)
{
    const struct ks_node *usual =
        ks_node_get_any_case(ks_node_get(family->definition, "shape_defaults"), dim.name);
    g_autofree char *text = usual ? ks_value_text(dim.value) : NULL;

    return usual && g_str_equal(usual->text, text);
}

static int read_shape(struct ks_problem *problem, const char *shape, struct ks_error *err)
{
    g_autoptr(ks_doc) doc = ks_doc_create();
    const struct ks_node *dims = problem->family->dims;
    const struct ks_node *root = ks_doc_parse(doc, "<shape>", shape, strlen(shape), err);

    if (!root || ks_shape_read(dims, root, problem->inputs + KS_SLOT_DIMS, err) < 0)
        return -1;

    GString *label = g_string_new(NULL);
    for (size_t i = 0; i < dims->count; i++) {
        problem->dims[i] =
            (struct ks_setting){dims->items[i]->text, problem->inputs[KS_SLOT_DIMS + i]};
        if (is_quiet(problem->family, problem->dims[i]))
            continue;
        problem->named_dims[problem->facts.named_count++] = problem->dims[i];
        g_string_append_printf(label, "%s%s=", label->len ? " " : "", problem->dims[i].name);
        ks_value_append(label, problem->dims[i].value);
    }
    problem->facts.label = problem->label = g_string_free(label, FALSE);
    problem->facts.dims = problem->dims;
    problem->facts.named_dims = problem->named_dims;
    problem->facts.dim_count = dims->count;
    return 0;
}

struct totals {
    int64_t bytes, elements, most_elements;
    int64_t longest_side; /* of those that have several */
    int least_bits;       /* 0 with no buffer */
};

static struct totals add_up(const struct ks_problem *problem, bool (*is_wanted)(enum ks_role))
{
    struct totals totals = {0};

    for (size_t i = 0; i < problem->family->argument_count; i++) {
        const struct ks_argument *buffer = &problem->arguments[i];

        if (!is_wanted(problem->family->arguments[i].fixed.signature.role))
            continue;

        int bytes = buffer->signature.type->format.bytes;
        totals.bytes += buffer->extent * bytes;
        totals.elements += buffer->count;
        totals.most_elements = MAX(totals.most_elements, buffer->count);
        for (int axis = 0; axis < buffer->rank && buffer->rank > 1; axis++)
            totals.longest_side = MAX(totals.longest_side, buffer->sizes[axis]);
        if (!totals.least_bits || 8 * bytes < totals.least_bits)
            totals.least_bits = 8 * bytes;
    }
    return totals;
}

static int eval_figure(const struct ks_problem *problem, const struct ks_expr *expr,
                       const char *what, double *figure, struct ks_error *err)
{
    struct ks_variables variables = {.inputs = problem->inputs};

    return expr ? ks_expr_real(expr, variables, what, 0, figure, err) : 0;
}

static int eval_figures(struct ks_problem *problem, struct ks_error *err)
{
    const struct ks_family *family = problem->family;
    struct ks_problem_facts *facts = &problem->facts;
    struct totals in = add_up(problem, ks_role_is_input), out = add_up(problem, ks_role_is_output);

    if (eval_figure(problem, family->flops, "flops", &facts->flops, err) < 0 ||
        eval_figure(problem, family->bytes, "bytes", &facts->bytes, err) < 0 ||
        eval_figure(problem, family->sum_length, "sum_length", &facts->sum_length, err) < 0 ||
        eval_figure(problem, family->rtol, "rtol", &facts->rtol, err) < 0 ||
        eval_figure(problem, family->atol, "atol", &facts->atol, err) < 0)
        return -1;
    /* A softmax or a norm sums over a row, which neither its FLOPs nor its sizes show. */
    if (!family->sum_length)
        facts->sum_length =
            fmax(fmax(facts->flops / 2, (double)in.most_elements) / (double)out.elements,
                 (double)in.longest_side);
    facts->sum_length = fmax(facts->sum_length, 1);
    facts->has_tolerance = family->rtol || family->atol;
    facts->operand_bits = in.least_bits ? in.least_bits : out.least_bits;
    facts->input_bytes = in.bytes;
    facts->output_bytes = out.bytes;
    return 0;
}

static struct ks_problem *allocate(const struct ks_family *family)
{
    struct ks_problem *problem =
        g_malloc0(sizeof *problem + family->argument_count * sizeof problem->arguments[0]);

    problem->family = family;
    return problem;
}

static int eval_fixed_arguments(struct ks_problem *problem, struct ks_error *err)
{
    const struct ks_family *family = problem->family;
    struct ks_variables variables = {.inputs = problem->inputs};

    for (size_t i = 0; i < family->argument_count; i++)
        if (!family->arguments[i].varies &&
            ks_argument_eval(&family->arguments[i], variables, &problem->arguments[i], err) < 0)
            return -1;
    return 0;
}

struct ks_problem *ks_problem_open(const struct ks_family *family, const char *shape, int64_t units,
                                   struct ks_error *err)
{
    g_autoptr(ks_problem) problem = allocate(family);

    problem->inputs[KS_SLOT_UNITS] = ks_value_int(units);
    if (read_shape(problem, shape, err) < 0 || eval_fixed_arguments(problem, err) < 0 ||
        eval_figures(problem, err) < 0)
        return NULL;
    return g_steal_pointer(&problem);
}

void ks_problem_destroy(struct ks_problem *problem)
{
    if (!problem)
        return;
    for (size_t i = 0; i < KS_MAX_BASELINES; i++)
        g_free(problem->baselines[i]);
    g_free(problem->label);
    g_free(problem);
}

const struct ks_problem *ks_problem_resolve(const struct ks_problem *problem, int64_t *index,
                                            struct ks_error *err)
{
    int64_t given = *index;
    const struct ks_family *family = ks_family_resolve(problem->family, index);

    if (family == problem->family)
        return problem;

    struct ks_problem **kept = (struct ks_problem **)&problem->baselines[ks_baseline_place(given)];
    if (!*kept) {
        *kept = allocate(family);
        (*kept)->facts = problem->facts;
        memcpy((*kept)->inputs, problem->inputs, sizeof problem->inputs);
        if (eval_fixed_arguments(*kept, err) < 0)
            g_clear_pointer(kept, g_free);
    }
    return *kept;
}

const struct ks_problem_facts *ks_problem_facts(const struct ks_problem *problem)
{
    return &problem->facts;
}

int ks_problem_argument(const struct ks_problem *problem, size_t position,
                        struct ks_variables variables, struct ks_argument *argument,
                        struct ks_error *err)
{
    const struct ks_argument_rule *rule = &problem->family->arguments[position];

    if (rule->varies)
        return ks_argument_eval(rule, variables, argument, err);
    *argument = problem->arguments[position];
    return 0;
}

static int eval_map(const struct ks_family *family, size_t position, struct ks_variables variables,
                    struct ks_call *call, struct ks_error *err)
{
    const struct ks_argument_rule *rule = &family->arguments[position];
    const struct ks_argument *buffer = &call->arguments[rule->map.of];
    struct ks_tensor_map *map = &call->arguments[position].map;

    if (ks_map_eval(&rule->map, variables, buffer, map, err) < 0)
        return -1;

    const char *limit =
        ks_map_broken_limit(rule->fixed.signature.name, map, buffer, &family->facts.target);
    return limit ? ks_node_fail(rule->node, err, "it breaks the constraint %s", limit) : 0;
}

int ks_problem_call(const struct ks_problem *problem, int64_t instance, struct ks_call *call,
                    struct ks_error *err)
{
    if (!(problem = ks_problem_resolve(problem, &instance, err)))
        return -1;

    const struct ks_family *family = problem->family;
    bool is_reference = instance == KS_UNIT_REFERENCE;
    struct ks_value values[KS_MAX_PARAMETERS];
    struct ks_variables variables = {values, problem->inputs};

    if (ks_family_instance_of(family, instance, &instance, err) < 0)
        return -1;
    ks_space_values(family->space, instance, values);
    call->count = family->argument_count;
    for (size_t i = 0; i < call->count; i++)
        if (ks_problem_argument(problem, i, variables, &call->arguments[i], err) < 0)
            return -1;
    /* The first instance need not suit this shape, and that must not fail the reference. */
    for (size_t i = 0; i < call->count; i++) {
        if (call->arguments[i].signature.role != KS_TENSOR_MAP ||
            eval_map(family, i, variables, call, err) == 0)
            continue;
        if (!is_reference)
            return -1;
        call->arguments[i].map.rank = 0;
    }
    call->launch_count = 0;
    if (is_reference && !family->facts.recipe.reference_entry)
        return 0;
    return ks_launches_eval(is_reference ? &family->reference_launches : &family->launches,
                            variables, &family->facts.target, call, err);
}

static int eval_element(const struct ks_expr *formula, struct ks_variables variables,
                        const struct ks_type *type, ks_bits *bits, struct ks_error *err)
{
    double number;

    if (ks_expr_real(formula, variables, "an element", -INFINITY, &number, err) < 0)
        return -1;
    *bits = ks_encode_element(type->format, number);
    if (ks_type_is_integer(type) && ks_decode_element(type->format, *bits) != number)
        return ks_expr_fail(formula, variables, err, "%g is no %s", number, type->name);
    return 0;
}

int ks_problem_given(const struct ks_problem *problem, size_t position, enum ks_given which,
                     int64_t first, int64_t count, void *elements, struct ks_error *err)
{
    const struct ks_argument_rule *rule = &problem->family->arguments[position];
    const struct ks_given_rule *given = &rule->given[which];
    const struct ks_type *type = rule->fixed.signature.type;
    int bytes = type->format.bytes;
    struct ks_value inputs[G_N_ELEMENTS(problem->inputs)];

    if (given->file) {
        memcpy(elements, (const char *)given->content.data + first * bytes,
               (size_t)(count * bytes));
        return 0;
    }
    memcpy(inputs, problem->inputs, sizeof inputs);
    for (int64_t i = 0; i < count; i++) {
        ks_bits bits;

        inputs[KS_SLOT_OFFSET] = ks_value_int(first + i);
        if (eval_element(given->formula, (struct ks_variables){.inputs = inputs}, type, &bits,
                         err) < 0)
            return -1;
        ks_store(elements, bytes, i, bits);
    }
    return 0;
}

int ks_problem_check_memory(const struct ks_problem *problem, const char *device,
                            int64_t memory_bytes, struct ks_error *err)
{
    /* An output's expected values are kept too, and an inout's first ones. */
    static const int copies[] = {[KS_IN] = 1, [KS_OUT] = 2, [KS_INOUT] = 3, [KS_SCRATCH] = 1};
    /* The rest is for the device's runtime, guard zones, scratch and the cache flush. */
    const double usable_share = 0.9;
    g_autofree struct ks_call *call = g_new(struct ks_call, 1);
    double needed = 0;

    if (ks_problem_call(problem, KS_UNIT_REFERENCE, call, err) < 0)
        return -1;
    for (const struct ks_argument *at = call->arguments; at < call->arguments + call->count; at++)
        needed +=
            (double)at->extent * at->signature.type->format.bytes * copies[at->signature.role];
    if (needed <= usable_share * (double)memory_bytes)
        return 0;
    return ks_fail(err, EINVAL,
                   "the shape %s is too big for the device: it needs %.4g GiB of memory to run and "
                   "check, and %s has %.4g GiB",
                   ks_problem_facts(problem)->label, needed / (1 << 30), device,
                   (double)memory_bytes / (1 << 30));
}
