#include <math.h>
#include <string.h>

#include "generator/family_private.h"
#include "kernels/support/element.h"

/* In a larger space, a shortlist is taken to leave every shape something. */
#define MOST_TRIED_ON_SHORTLIST 50000

struct ks_problem {
    const struct ks_family *family;
    struct ks_problem_facts facts;
    struct ks_setting dims[KS_MAX_DIMS], named_dims[KS_MAX_DIMS];
    struct ks_value inputs[KS_SLOT_DIMS + KS_MAX_DIMS];
    char *label;
    enum { SHORTLIST_UNTRIED, SHORTLIST_BINDS, SHORTLIST_WAIVED } shortlist;
    struct ks_problem *baselines[KS_MAX_BASELINES]; /* each is made when it is first needed */
    struct ks_argument arguments[];                 /* those that do not vary with the instance */
};

static bool is_quiet(const struct ks_family *family, struct ks_setting dim)
{
    const struct ks_node *defaults = ks_node_get(family->definition, "shape_defaults");
    int position = ks_node_find(defaults, dim.name);

    if (position < 0)
        return false;

    g_autofree char *text = ks_value_text(dim.value);
    return g_str_equal(defaults->items[position]->text, text);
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

static int eval_argument(const struct ks_problem *problem, size_t position,
                         struct ks_variables variables, struct ks_argument *argument,
                         struct ks_error *err)
{
    const struct ks_argument_rule *rule = &problem->family->arguments[position];

    if (rule->varies)
        return ks_argument_eval(rule, variables, argument, err);
    *argument = problem->arguments[position];
    return 0;
}

/* NULL if there is none. What cannot be evaluated is left for ks_problem_call to report. */
static const char *broken_limit(const struct ks_problem *problem, struct ks_variables variables)
{
    const struct ks_family *family = problem->family;
    const struct ks_target *target = &family->facts.target;
    const char *limit = ks_launches_broken_limit(&family->launches, variables, target);

    for (size_t i = 0; i < family->argument_count && !limit; i++) {
        const struct ks_argument_rule *rule = &family->arguments[i];
        struct ks_argument buffer;
        struct ks_tensor_map map;

        if (rule->fixed.signature.role == KS_TENSOR_MAP &&
            eval_argument(problem, rule->map.of, variables, &buffer, NULL) == 0 &&
            ks_map_eval(&rule->map, variables, &buffer, &map, NULL) == 0)
            limit = ks_map_broken_limit(rule->fixed.signature.name, &map, &buffer, target);
    }
    return limit;
}

struct ruling {
    const char *rule; /* the one that failed */
    bool is_of_shortlist;
};

static int judge(const struct ks_problem *problem, int64_t instance, bool with_shortlist,
                 struct ruling *ruling, struct ks_error *err)
{
    struct ks_value values[KS_MAX_PARAMETERS];
    int result = 1;

    if (!(problem = ks_problem_resolve(problem, &instance, err)))
        return -1;

    /* Nothing walks a baseline's space, so its other constraints are still to be tested. */
    const GPtrArray *constraints = problem->family->shape_constraints;
    const struct ks_expr *broken =
        problem->family->is_baseline ? ks_space_broken_constraint(problem->family->space, instance)
                                     : NULL;
    guint binding_count = problem->family->binding_count;
    if (broken) {
        ruling->rule = ks_expr_node(broken)->text;
        return 0;
    }
    if ((constraints->len || problem->family->launches.count) &&
        ks_family_values(problem->family, instance, values, err) < 0)
        return -1;
    /* As in a space, a constraint need not be evaluable where another is false. */
    for (size_t i = 0; i < (with_shortlist ? constraints->len : binding_count); i++) {
        int verdict =
            ks_expr_test(constraints->pdata[i], (struct ks_variables){values, problem->inputs},
                         result < 0 ? NULL : err);

        if (verdict == 0) {
            *ruling =
                (struct ruling){ks_expr_node(constraints->pdata[i])->text, i >= binding_count};
            return 0;
        }
        result = MIN(result, verdict);
    }
    ruling->rule = broken_limit(problem, (struct ks_variables){values, problem->inputs});
    return ruling->rule ? 0 : result;
}

static bool list_instance(void *instances, int64_t index)
{
    return g_array_append_val((GArray *)instances, index)->len < MOST_TRIED_ON_SHORTLIST;
}

static bool shortlist_leaves_any(const struct ks_problem *problem)
{
    struct ks_family *family = (struct ks_family *)problem->family;

    if (!family->instances) {
        family->instances = g_array_new(FALSE, FALSE, sizeof(int64_t));
        family->has_more_instances =
            ks_space_walk_any(family->space, list_instance, family->instances, NULL) ==
                KS_WALK_GAVE_UP ||
            family->instances->len == MOST_TRIED_ON_SHORTLIST;
    }
    if (family->has_more_instances)
        return true;
    for (guint i = 0; i < family->instances->len; i++)
        if (judge(problem, g_array_index(family->instances, int64_t, i), true, &(struct ruling){0},
                  NULL) != 0)
            return true;
    return false;
}

/* A shortlist only spares work, so it gives way where it would leave the shape with nothing. */
static bool shortlist_binds(const struct ks_problem *problem)
{
    if (problem->shortlist == SHORTLIST_UNTRIED)
        ((struct ks_problem *)problem)->shortlist =
            problem->family->binding_count == problem->family->shape_constraints->len ||
                    shortlist_leaves_any(problem)
                ? SHORTLIST_BINDS
                : SHORTLIST_WAIVED;
    return problem->shortlist == SHORTLIST_BINDS;
}

static int judge_by_rule(const struct ks_problem *problem, int64_t instance, bool with_shortlist,
                         const char **constraint, struct ks_error *err)
{
    struct ruling ruling = {0};
    int result = judge(problem, instance, with_shortlist, &ruling, err);

    if (result == 0 && constraint)
        *constraint = ruling.rule;
    return result;
}

int ks_problem_allows(const struct ks_problem *problem, int64_t instance, const char **constraint,
                      struct ks_error *err)
{
    return judge_by_rule(problem, instance, shortlist_binds(problem), constraint, err);
}

int ks_problem_supports(const struct ks_problem *problem, int64_t instance, const char **constraint,
                        struct ks_error *err)
{
    return judge_by_rule(problem, instance, false, constraint, err);
}

int ks_problem_admits(const struct ks_problem *problem, int64_t instance, char **cause,
                      struct ks_error *err)
{
    struct ruling ruling = {0};
    int result = judge(problem, instance, shortlist_binds(problem), &ruling, err);

    if (result == 0)
        *cause = g_strconcat(ruling.is_of_shortlist ? KS_CAUSE_OFF_SHORTLIST : KS_CAUSE_RULED_OUT,
                             ruling.rule, NULL);
    return result;
}

bool ks_problem_may_allow(const struct ks_problem *problem, int64_t instance)
{
    const GPtrArray *constraints = problem->family->shape_constraints;
    struct ks_value values[KS_MAX_PARAMETERS];

    if (ks_family_values(problem->family, instance, values, NULL) < 0)
        return true;
    size_t count = shortlist_binds(problem) ? constraints->len : problem->family->binding_count;
    for (size_t i = 0; i < count; i++) {
        const struct ks_expr *constraint = constraints->pdata[i];

        if (!(ks_expr_uses(constraint).inputs >> KS_SLOT_UNITS & 1) &&
            ks_expr_test(constraint, (struct ks_variables){values, problem->inputs}, NULL) == 0)
            return false;
    }
    return true;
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
        if (eval_argument(problem, i, variables, &call->arguments[i], err) < 0)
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
