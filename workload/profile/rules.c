#include "workload/profile/rules.h"

#include <string.h>

#include "generator/origin.h"
#include "workload/profile/operation.h"

enum { DIMS, STRIDES, SIZES, SCALARS, INPUT_COUNT };

struct operator_rule {
    const struct ks_op_type *type;
    const struct ks_expr *traits[KS_MAX_TRAITS]; /* NULL where the usual value holds */
    int64_t typed_argument;
};

struct ks_op_rules {
    struct ks_doc *doc;
    const struct ks_node *root;
    GPtrArray *scopes;
    GHashTable *types, *operators; /* by name */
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

static const char *text_of(const struct ks_node *map, const char *key)
{
    const struct ks_node *node = ks_node_get(map, key);

    return node ? node->text : NULL;
}

static int load_type(struct ks_op_rules *rules, const char *name, const struct ks_node *node,
                     struct ks_error *err)
{
    static const char *const sections[] = {"dims", "more_dims", "options"};
    struct ks_op_type *type = ks_doc_keep(rules->doc, g_new(struct ks_op_type, 1));
    struct ks_scope *scope = open_scope(rules);

    *type = (struct ks_op_type){name,
                                text_of(node, "family"),
                                text_of(node, "bound"),
                                text_of(node, "potential"),
                                .tolerances = ks_node_get(node, "tolerances"),
                                .more_atol = text_of(node, "more_atol")};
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
    static const char *const inputs[INPUT_COUNT] = {"dims", "strides", "sizes", "scalars"};
    struct operator_rule *rule = ks_doc_keep(rules->doc, g_new0(struct operator_rule, 1));
    const struct ks_node *names = ks_node_get(node, "names"), *typed = ks_node_get(node, "typed");
    struct ks_scope *scope = open_scope(rules);

    rule->type = ks_op_rules_type(rules, text_of(node, "type"));
    if (typed)
        ks_node_integer(typed, &rule->typed_argument);
    for (size_t i = 0; i < INPUT_COUNT; i++)
        if (define_input(rules, scope, inputs[i], i, err) < 0)
            return -1;
    if (ks_scope_define_formulas(scope, ks_node_get(node, "let"), err) < 0)
        return -1;
    for (size_t i = 0; i < rule->type->trait_count; i++) {
        const struct ks_node *formula =
            ks_node_get(ks_node_get(node, "shape"), rule->type->traits[i].name);

        if (formula && !(rule->traits[i] = ks_expr_compile(scope, formula, err)))
            return -1;
    }
    for (size_t i = 0; i < names->count; i++)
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
    const struct ks_node *types = ks_node_get(rules->root, "types");
    GString *names = g_string_new(NULL);

    for (size_t i = 0; i < types->count; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", types->keys[i]->text);
    return g_string_free(names, FALSE);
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

struct ks_operation ks_op_rules_classify(const struct ks_op_rules *rules, const char *name)
{
    const struct ks_node *classes = ks_node_get(rules->root, "classes");
    g_autofree char *words = split_words(name);

    for (size_t i = 0; i < classes->count; i++) {
        const char *class = classes->items[i]->keys[0]->text;
        const struct ks_node *parts = classes->items[i]->items[0];

        for (size_t j = 0; j < parts->count; j++)
            if (strstr(words, parts->items[j]->text))
                return (struct ks_operation){class, ks_op_rules_type(rules, class)};
    }
    return (struct ks_operation){0};
}

bool ks_op_rules_cover(const struct ks_op_rules *rules, const char *operator_name)
{
    return g_hash_table_contains(rules->operators, operator_name);
}

/* NULL for text that is no list. */
static const struct ks_node *parse_list(struct ks_doc *doc, const char *text)
{
    struct ks_error ignored;

    return *text == '[' ? ks_doc_parse(doc, "", text, strlen(text), &ignored) : NULL;
}

static struct ks_value_list *new_list(struct ks_doc *doc, size_t count)
{
    struct ks_value_list *list =
        ks_doc_keep(doc, g_malloc0(sizeof *list + count * sizeof *list->items));

    list->count = count;
    return list;
}

/* A trace writes an argument that is a list of numbers as a string, such as "[-1]". One that it
 * leaves blank becomes the empty list. */
static struct ks_value to_value(struct ks_doc *doc, const struct ks_node *node)
{
    if (node && node->kind == KS_NODE_SCALAR) {
        struct ks_value value = ks_literal(node);
        int64_t whole;

        if (*node->text && *node->text != '[')
            return ks_value_whole(value, &whole) ? ks_value_int(whole) : value;
        node = strpbrk(node->text, "\"'") ? NULL : parse_list(doc, node->text);
    }

    struct ks_value_list *list = new_list(doc, ks_node_count(node));
    for (size_t i = 0; node && i < node->count; i++)
        list->items[i] = to_value(doc, node->items[i]);
    return (struct ks_value){KS_VALUE_LIST, .list = list};
}

/* 0 for what is not the dimensions of one tensor. */
static int64_t count_elements(struct ks_value dims)
{
    int64_t count = dims.kind == KS_VALUE_LIST;

    for (size_t i = 0; count && i < dims.list->count; i++)
        if (dims.list->items[i].kind != KS_VALUE_INT ||
            __builtin_mul_overflow(count, dims.list->items[i].integer, &count))
            return 0;
    return count;
}

static const struct ks_type *find_dtype(const struct ks_node *types, int64_t argument)
{
    if ((size_t)argument >= ks_node_count(types))
        return NULL;

    const char *name = types->items[argument]->text, *colon = strrchr(name, ':');
    return ks_type_find(colon ? colon + 1 : name);
}

struct ks_operation ks_op_rules_recognize(const struct ks_op_rules *rules, const char *name,
                                          const struct ks_op_arguments *arguments)
{
    const struct operator_rule *rule = g_hash_table_lookup(rules->operators, name);
    struct ks_operation operation = rule ? (struct ks_operation){rule->type->name, rule->type}
                                         : ks_op_rules_classify(rules, name);
    g_autoptr(ks_doc) doc = ks_doc_create();

    operation.dtype =
        find_dtype(parse_list(doc, arguments->types), rule ? rule->typed_argument : 0);
    if (!rule)
        return operation;

    struct ks_value inputs[INPUT_COUNT] = {
        [DIMS] = to_value(doc, parse_list(doc, arguments->dims)),
        [STRIDES] = to_value(doc, parse_list(doc, arguments->strides)),
        [SCALARS] = to_value(doc, parse_list(doc, arguments->scalars))};
    struct ks_value_list *sizes = new_list(doc, inputs[DIMS].list->count);
    for (size_t i = 0; i < sizes->count; i++)
        sizes->items[i] = ks_value_int(count_elements(inputs[DIMS].list->items[i]));
    inputs[SIZES] = (struct ks_value){KS_VALUE_LIST, .list = sizes};

    /* A formula fails where the trace lacks what it reads. */
    for (size_t i = 0; i < rule->type->trait_count; i++) {
        struct ks_error ignored;
        struct ks_value value;

        if (!rule->traits[i] && ks_operation_has_shape(&operation))
            ks_operation_set(&operation, i, ks_operation_usual(&operation, i));
        else if (rule->traits[i] &&
                 ks_expr_eval(rule->traits[i], (struct ks_variables){.inputs = inputs}, &value,
                              &ignored) == 0)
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
    const char *name = text_of(ks_node_get(rules->root, "dtypes"), dtype->name);

    return name ? name : dtype->name;
}
