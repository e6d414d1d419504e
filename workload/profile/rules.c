#include "workload/profile/rules.h"

#include <string.h>

#include "generator/origin.h"
#include "workload/profile/operation.h"

struct operator_rule {
    const struct ks_op_type *type;
    const struct ks_expr *traits[KS_MAX_TRAITS]; /* NULL where the usual value holds */
    const struct ks_expr *typed;                 /* NULL for the first argument */
    const struct ks_node *parts; /* of the names that it is for, if it is a general rule */
    bool is_whole;
};

struct ks_op_rules {
    struct ks_doc *doc;
    const struct ks_node *root;
    GPtrArray *scopes;
    GHashTable *types, *operators; /* by name */
    GPtrArray *general;            /* the rules that have `parts` */
};

static struct ks_scope *open_scope(struct ks_op_rules *rules)
{
    struct ks_scope *scope = ks_scope_create();

    g_ptr_array_add(rules->scopes, scope);
    return scope;
}

static int define_input(struct ks_op_rules *rules, struct ks_scope *scope, const char *name,
                        size_t slot, struct ks_error *err)
{
    return ks_scope_define(scope, ks_doc_scalar(rules->doc, rules->root, name),
                           (struct ks_binding){KS_BIND_INPUT, .slot = (int)slot}, err);
}

static int load_type(struct ks_op_rules *rules, const char *name, const struct ks_node *node,
                     struct ks_error *err)
{
    static const char *const sections[] = {"dims", "more_dims", "options"};
    struct ks_op_type *type = ks_doc_keep(rules->doc, g_new(struct ks_op_type, 1));
    struct ks_scope *scope = open_scope(rules);

    *type = (struct ks_op_type){name, ks_node_text(node, "family"), ks_node_text(node, "bound"),
                                ks_node_text(node, "potential"),
                                .tolerances = ks_node_get(node, "tolerances")};
    for (enum ks_trait_role role = KS_TRAIT_DIM; role <= KS_TRAIT_OPTION; role++) {
        const struct ks_node *map = ks_node_get(node, sections[role]);

        for (size_t i = 0; i < ks_node_count(map); i++) {
            struct ks_trait trait = {map->keys[i]->text, role};

            g_assert(type->trait_count < KS_MAX_TRAITS);
            if (role == KS_TRAIT_DIM)
                trait.aliases = map->items[i];
            else if (!(trait.usual = ks_expr_compile(scope, map->items[i], err)))
                return -1;
            if (define_input(rules, scope, trait.name, type->trait_count, err) < 0)
                return -1;
            type->traits[type->trait_count++] = trait;
        }
    }
    if (define_input(rules, scope, "e", type->trait_count, err) < 0 ||
        !(type->flops = ks_expr_compile(scope, ks_node_get(node, "flops"), err)) ||
        !(type->bytes = ks_expr_compile(scope, ks_node_get(node, "bytes"), err)))
        return -1;
    g_hash_table_insert(rules->types, (void *)name, type);
    return 0;
}

static int load_operator(struct ks_op_rules *rules, const struct ks_node *node,
                         struct ks_error *err)
{
    static const char *const inputs[KS_OP_LIST_COUNT] = {"dims", "strides", "sizes", "scalars"};
    struct operator_rule *rule = ks_doc_keep(rules->doc, g_new0(struct operator_rule, 1));
    const struct ks_node *names = ks_node_get(node, "names"), *typed = ks_node_get(node, "typed");
    struct ks_scope *scope = open_scope(rules);

    rule->type = ks_op_rules_type(rules, ks_node_text(node, "type"));
    rule->is_whole = ks_node_get(node, "whole") != NULL;
    if ((rule->parts = ks_node_get(node, "parts")))
        g_ptr_array_add(rules->general, rule);
    for (size_t i = 0; i < KS_OP_LIST_COUNT; i++)
        if (define_input(rules, scope, inputs[i], i, err) < 0)
            return -1;
    if (ks_scope_define_formulas(scope, ks_node_get(node, "let"), err) < 0 ||
        (typed && !(rule->typed = ks_expr_compile(scope, typed, err))))
        return -1;
    for (size_t i = 0; i < rule->type->trait_count; i++) {
        const struct ks_node *formula =
            ks_node_get(ks_node_get(node, "shape"), rule->type->traits[i].name);

        if (formula && !(rule->traits[i] = ks_expr_compile(scope, formula, err)))
            return -1;
    }
    for (size_t i = 0; i < ks_node_count(names); i++)
        g_hash_table_insert(rules->operators, (void *)names->items[i]->text, rule);
    return 0;
}

static int load_sections(struct ks_op_rules *rules, struct ks_error *err)
{
    const struct ks_node *types = ks_node_get(rules->root, "types"),
                         *operators = ks_node_get(rules->root, "operators");

    for (size_t i = 0; i < types->count; i++)
        if (load_type(rules, types->keys[i]->text, types->items[i], err) < 0)
            return -1;
    for (size_t i = 0; i < operators->count; i++)
        if (load_operator(rules, operators->items[i], err) < 0)
            return -1;
    return 0;
}

struct ks_op_rules *ks_op_rules_load(struct ks_error *err)
{
    struct ks_op_rules *rules = g_new(struct ks_op_rules, 1);

    rules->doc = ks_doc_create();
    rules->scopes = g_ptr_array_new_with_free_func((GDestroyNotify)ks_scope_destroy);
    rules->types = g_hash_table_new(g_str_hash, g_str_equal);
    rules->operators = g_hash_table_new(g_str_hash, g_str_equal);
    rules->general = g_ptr_array_new();
    rules->root = ks_origin_built_in(rules->doc, "workload/profile.yaml", err);
    if (rules->root && load_sections(rules, err) == 0)
        return rules;
    ks_op_rules_destroy(rules);
    return NULL;
}

void ks_op_rules_destroy(struct ks_op_rules *rules)
{
    if (!rules)
        return;
    g_hash_table_unref(rules->operators);
    g_ptr_array_unref(rules->general);
    g_hash_table_unref(rules->types);
    g_ptr_array_unref(rules->scopes);
    ks_doc_destroy(rules->doc);
    g_free(rules);
}

const struct ks_op_type *ks_op_rules_type(const struct ks_op_rules *rules, const char *name)
{
    return g_hash_table_lookup(rules->types, name);
}

char *ks_op_rules_type_names(const struct ks_op_rules *rules)
{
    return ks_node_join(ks_node_get(rules->root, "types"));
}

/* "_layer_norm_d_" for "LayerNorm2d", for g_free. */
static char *split_words(const char *name)
{
    GString *words = g_string_new("_");

    for (const char *c = name; *c; c++) {
        bool starts_word =
            c > name && g_ascii_isupper(*c) && (g_ascii_islower(c[-1]) || g_ascii_islower(c[1]));

        if ((starts_word || !g_ascii_isalpha(*c)) && words->str[words->len - 1] != '_')
            g_string_append_c(words, '_');
        if (g_ascii_isalpha(*c))
            g_string_append_c(words, g_ascii_tolower(*c));
    }
    return g_string_free(g_string_append_c(words, '_'), FALSE);
}

/* A part may be a list of parts, which must all be there. */
static bool has_part(const char *words, const struct ks_node *part)
{
    for (size_t i = 0; i < part->count; i++)
        if (!has_part(words, part->items[i]))
            return false;
    return strstr(words, part->text) != NULL;
}

static bool has_a_part(const char *words, const struct ks_node *parts)
{
    for (size_t i = 0; i < parts->count; i++)
        if (has_part(words, parts->items[i]))
            return true;
    return false;
}

struct ks_operation ks_op_rules_classify(const struct ks_op_rules *rules, const char *name)
{
    const struct ks_node *classes = ks_node_get(rules->root, "classes");
    g_autofree char *words = split_words(name);

    for (size_t i = 0; i < classes->count; i++) {
        const char *class = classes->items[i]->keys[0]->text;

        if (has_a_part(words, classes->items[i]->items[0]))
            return (struct ks_operation){class, ks_op_rules_type(rules, class)};
    }
    return (struct ks_operation){0};
}

static const struct operator_rule *rule_by_words(const struct ks_op_rules *rules, const char *name)
{
    const struct ks_op_type *type = ks_op_rules_classify(rules, name).type;
    g_autofree char *words = split_words(name);

    for (guint i = 0; type && i < rules->general->len; i++) {
        const struct operator_rule *rule = rules->general->pdata[i];

        if (rule->type == type && has_a_part(words, rule->parts))
            return rule;
    }
    return NULL;
}

/* A trace asks for each of its operators, so the answers are kept. */
static const struct operator_rule *find_rule(const struct ks_op_rules *rules, const char *name)
{
    void *rule;

    if (!g_hash_table_lookup_extended(rules->operators, name, NULL, &rule)) {
        rule = (void *)rule_by_words(rules, name);
        g_hash_table_insert(rules->operators, ks_doc_keep(rules->doc, g_strdup(name)), rule);
    }
    return rule;
}

enum ks_op_cover ks_op_rules_cover(const struct ks_op_rules *rules, const char *operator_name)
{
    const struct operator_rule *rule = find_rule(rules, operator_name);

    return !rule ? KS_COVER_NONE : rule->is_whole ? KS_COVER_WHOLE : KS_COVER_ARGUMENTS;
}

struct ks_operation ks_op_rules_recognize(const struct ks_op_rules *rules, const char *name,
                                          const struct ks_op_arguments *arguments)
{
    const struct operator_rule *rule = find_rule(rules, name);
    struct ks_operation operation = rule ? (struct ks_operation){rule->type->name, rule->type}
                                         : ks_op_rules_classify(rules, name);
    g_autoptr(ks_doc) doc = ks_doc_create();
    struct ks_value inputs[KS_OP_LIST_COUNT];
    struct ks_variables variables = {.inputs = inputs};
    struct ks_error ignored; /* a formula fails where the trace lacks what it reads */
    int64_t typed = 0;

    if (rule)
        ks_op_arguments_lists(doc, arguments, inputs);
    if (rule && rule->typed &&
        ks_expr_integer(rule->typed, variables, "typed", 0, INT64_MAX, &typed, &ignored) < 0)
        return operation;
    operation.dtype = ks_op_arguments_dtype(doc, arguments, typed);
    for (size_t i = 0; rule && i < rule->type->trait_count; i++) {
        struct ks_value value;

        if (!rule->traits[i] && ks_operation_has_shape(&operation))
            ks_operation_set(&operation, i, ks_operation_usual(&operation, i));
        else if (rule->traits[i] && ks_expr_eval(rule->traits[i], variables, &value, &ignored) == 0)
            ks_operation_set(&operation, i, value);
    }
    return operation;
}

/* " a100 sxm4 " for "A100-SXM4", for g_free. */
static char *spaced(const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);

    return g_strconcat(" ", g_strdelimit(lower, "-_/()", ' '), " ", NULL);
}

struct ks_peaks ks_op_rules_peaks(const struct ks_op_rules *rules, const char *gpu_name)
{
    const struct ks_node *gpus = ks_node_get(rules->root, "gpus");
    g_autofree char *name = spaced(gpu_name);
    struct ks_peaks peaks = {0};

    for (size_t i = 0; i < gpus->count; i++) {
        g_autofree char *key = spaced(gpus->keys[i]->text);

        if (!strstr(name, key))
            continue;
        if (gpus->items[i]->count) {
            ks_node_real(gpus->items[i]->items[0], &peaks.tflops);
            ks_node_real(gpus->items[i]->items[1], &peaks.gbps);
        }
        break;
    }
    return peaks;
}

const char *ks_op_rules_dtype_name(const struct ks_op_rules *rules, const struct ks_type *dtype)
{
    const char *name = ks_node_text(ks_node_get(rules->root, "dtypes"), dtype->name);

    return name ? name : dtype->name;
}
