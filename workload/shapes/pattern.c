#include "workload/shapes/pattern.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "generator/expr.h"
#include "util/intern.h"
#include "util/order.h"
#include "workload/shapes/keys.h"

/* One loop. That over the models' (N, K) sets two variables at each step. */
struct axis {
    struct ks_sizes values;
    int slot, width;
};

struct expansion {
    const struct ks_grid_catalog *catalog;
    const struct ks_node *pattern;
    struct ks_doc *doc; /* holds what is made for this expansion alone */
    struct ks_scope *scope;
    struct axis axes[KS_EXPR_MAX_SLOTS];
    struct ks_value variables[KS_EXPR_MAX_SLOTS];
    int axis_count, slot_count;
    GPtrArray *constraints, *tensors[KS_SIDE_COUNT]; /* of expressions */
    struct ks_row attributes;
    GString *text;
    GPtrArray *rows;
    struct ks_error *err;
};

static int get_map(const struct expansion *expansion, const char *key, const struct ks_node **map)
{
    *map = ks_node_get(expansion->pattern, key);
    if (*map && (*map)->kind != KS_NODE_MAP && (*map)->kind != KS_NODE_NULL)
        return ks_node_fail(*map, expansion->err, "'%s' must be a map by variable", key);
    return 0;
}

static int define_constants(struct expansion *expansion)
{
    const struct ks_node *constants;
    long value;

    if (get_map(expansion, "constants", &constants) < 0)
        return -1;
    for (size_t i = 0; i < ks_node_count(constants); i++)
        if (ks_size_read(constants->items[i], constants->keys[i]->text, -KS_GRID_MAX_VALUE,
                         KS_GRID_MAX_VALUE, &value, expansion->err) < 0 ||
            ks_scope_define(expansion->scope, constants->keys[i],
                            (struct ks_binding){KS_BIND_CONSTANT, .constant = ks_value_int(value)},
                            expansion->err) < 0)
            return -1;
    return 0;
}

/* A constant hides a variable of its name. */
static int define_variable(struct expansion *expansion, const struct ks_node *name)
{
    struct ks_binding binding = {KS_BIND_INPUT, .slot = expansion->slot_count++};

    if (binding.slot == KS_EXPR_MAX_SLOTS)
        return ks_node_fail(name, expansion->err, "a pattern may have at most %d iterators",
                            KS_EXPR_MAX_SLOTS);
    return ks_scope_has(expansion->scope, name->text)
               ? 0
               : ks_scope_define(expansion->scope, name, binding, expansion->err);
}

struct pair {
    long n, k;
};

static int compare_pairs(const void *first, const void *second)
{
    const struct pair *a = first, *b = second;

    return a->n != b->n ? KS_ORDER(a->n, b->n) : KS_ORDER(a->k, b->k);
}

static void add_pair(GArray *pairs, long n, long k)
{
    struct pair pair = {n, k};

    if (n && k)
        g_array_append_val(pairs, pair);
}

static void add_model_pairs(GArray *pairs, const struct ks_transformer *model, long tp)
{
    long hidden = model->hidden, width = ks_share(model->heads * model->head_dim, tp);

    if (model->kv_rank) {
        add_pair(pairs, model->q_rank, hidden);
        add_pair(pairs, width, model->q_rank);
        add_pair(pairs, model->kv_rank + model->rope_dim, hidden);
        add_pair(pairs, width, model->kv_rank);
    } else {
        add_pair(pairs, ks_share(hidden, tp), hidden);
        add_pair(pairs, hidden, ks_share(hidden, tp));
    }
    if (model->intermediate) {
        add_pair(pairs, ks_share(model->intermediate, tp), hidden);
        add_pair(pairs, hidden, ks_share(model->intermediate, tp));
    }
}

static int add_pair_axis(struct expansion *expansion)
{
    const struct ks_grid_catalog *catalog = expansion->catalog;
    const struct ks_node *extra = ks_node_get(expansion->pattern, "extra_nk_pairs");
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(struct pair));
    int slot = expansion->slot_count;
    struct ks_sizes pair;
    size_t count = 0;

    for (size_t i = 0; i < catalog->model_count; i++) {
        struct ks_sizes tps = catalog->models[i].axes[KS_AXIS_TP];

        for (size_t j = 0; j < tps.count; j++)
            add_model_pairs(pairs, &catalog->models[i].sizes, tps.at[j]);
    }
    for (size_t i = 0; i < ks_node_count(extra); i++) {
        if (ks_sizes_read(expansion->doc, extra->items[i], "N or K", 1, KS_GRID_MAX_VALUE, &pair,
                          expansion->err) < 0)
            return -1;
        if (pair.count != 2)
            return ks_node_fail(extra->items[i], expansion->err, "a pair is written [N, K]");
        add_pair(pairs, pair.at[0], pair.at[1]);
    }
    g_array_sort(pairs, compare_pairs);

    long *values = ks_doc_keep(expansion->doc, g_new(long, 2 * pairs->len));
    for (guint i = 0; i < pairs->len; i++) {
        const struct pair *next = &g_array_index(pairs, struct pair, i);

        if (i && compare_pairs(next - 1, next) == 0)
            continue;
        values[count++] = next->n;
        values[count++] = next->k;
    }
    if (define_variable(expansion, ks_doc_scalar(expansion->doc, expansion->pattern, "N")) < 0 ||
        define_variable(expansion, ks_doc_scalar(expansion->doc, expansion->pattern, "K")) < 0)
        return -1;
    expansion->axes[expansion->axis_count++] = (struct axis){{values, count}, slot, 2};
    return 0;
}

static int define_axes(struct expansion *expansion)
{
    const struct ks_grid_catalog *catalog = expansion->catalog;
    const struct ks_node *flag = ks_node_get(expansion->pattern, "model_nk_pairs"), *own, *fallback;
    struct ks_node *iterators = ks_doc_node(expansion->doc, expansion->pattern, KS_NODE_MAP);
    bool wants_pairs = false;

    if (flag && !ks_node_bool(flag, &wants_pairs))
        return ks_node_fail(flag, expansion->err, "model_nk_pairs must be true or false");
    if (get_map(expansion, "iterators", &own) < 0 ||
        get_map(expansion, "fallback_iterators", &fallback) < 0)
        return -1;

    bool has_pairs = wants_pairs && catalog->has_named_models;
    for (size_t i = 0; i < ks_node_count(own); i++)
        ks_node_add(iterators, own->keys[i], own->items[i]);
    for (size_t i = 0; wants_pairs && !has_pairs && i < ks_node_count(fallback); i++)
        ks_node_put(iterators, fallback->keys[i], fallback->items[i]);
    for (size_t i = 0; i < iterators->count; i++) {
        const struct ks_node *name = iterators->keys[i];
        struct axis axis = {.slot = expansion->slot_count, .width = 1};

        if (ks_scope_has(expansion->scope, name->text) ||
            (has_pairs && (strcmp(name->text, "N") == 0 || strcmp(name->text, "K") == 0)))
            continue;
        if (define_variable(expansion, name) < 0 ||
            ks_grid_catalog_find(catalog, iterators->items[i], name->text, -KS_GRID_MAX_VALUE,
                                 KS_GRID_MAX_VALUE, &axis.values, expansion->err) < 0)
            return -1;
        expansion->axes[expansion->axis_count++] = axis;
    }
    return has_pairs ? add_pair_axis(expansion) : 0;
}

static int compile_list(struct expansion *expansion, const char *key, bool is_required,
                        GPtrArray *compiled)
{
    const struct ks_node *list = ks_node_get(expansion->pattern, key);

    if (!is_required && (!list || list->kind == KS_NODE_NULL))
        return 0;
    if (!list || list->kind != KS_NODE_LIST || (is_required && !list->count))
        return ks_node_fail(list ? list : expansion->pattern, expansion->err,
                            "'%s' must be a list of expressions", key);
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i]->kind != KS_NODE_SCALAR)
            return ks_node_fail(list->items[i], expansion->err,
                                "each of '%s' must be an expression in quotes", key);

        const struct ks_expr *expr =
            ks_expr_compile(expansion->scope, list->items[i], expansion->err);
        if (!expr)
            return -1;
        g_ptr_array_add(compiled, (void *)expr);
    }
    return 0;
}

static int join_words(struct expansion *expansion, const char *key, const char **joined)
{
    const struct ks_node *list = ks_node_get(expansion->pattern, key);
    g_autoptr(GString) text = g_string_new(NULL);

    if (!list)
        return 0;
    if (list->kind != KS_NODE_LIST)
        return ks_node_fail(list, expansion->err, "'%s' must be a list", key);
    for (size_t i = 0; i < list->count; i++) {
        const struct ks_node *word = list->items[i];

        /* This also keeps formulas out of the CSV. */
        if (word->count || !g_regex_match_simple("^(\\w[\\w./]*)?\\z", word->text, G_REGEX_RAW, 0))
            return ks_node_fail(word, expansion->err, "each of '%s' must be a word", key);
        g_string_append_printf(text, "%s%s", i ? ";" : "",
                               word->kind == KS_NODE_NULL ? "NULL" : word->text);
    }
    *joined = ks_intern(text->str);
    return 0;
}

static int append_tensor(struct expansion *expansion, const struct ks_expr *expr)
{
    struct ks_variables variables = {.inputs = expansion->variables};
    struct ks_value value;

    if (ks_expr_eval(expr, variables, &value, expansion->err) < 0)
        return -1;

    bool is_list = value.kind == KS_VALUE_LIST;
    for (size_t i = 0; i < (is_list ? value.list->count : 1); i++) {
        struct ks_value item = is_list ? value.list->items[i] : value;
        int64_t dim;

        if (item.kind == KS_VALUE_FLOAT)
            item.real = trunc(item.real);
        if (!ks_value_whole(item, &dim) || dim < 1)
            return ks_expr_fail(expr, variables, expansion->err,
                                "dim %zu must be a number from 1 to 2**63 - 1", i + 1);
        g_string_append_printf(expansion->text, "%s%" PRId64, i ? "," : "", dim);
    }
    return 0;
}

static int visit_point(struct expansion *expansion)
{
    for (guint i = 0; i < expansion->constraints->len; i++) {
        int truth =
            ks_expr_test(expansion->constraints->pdata[i],
                         (struct ks_variables){.inputs = expansion->variables}, expansion->err);

        if (truth <= 0)
            return truth;
    }
    if (expansion->rows->len == KS_MAX_ROWS)
        return ks_node_fail(expansion->pattern, expansion->err,
                            "a pattern may give at most %d rows", KS_MAX_ROWS);
    g_string_truncate(expansion->text, 0);
    for (int side = 0; side < KS_SIDE_COUNT; side++) {
        for (guint i = 0; i < expansion->tensors[side]->len; i++) {
            g_string_append(expansion->text, i ? ";" : side ? "|" : "");
            if (append_tensor(expansion, expansion->tensors[side]->pdata[i]) < 0)
                return -1;
        }
    }

    struct ks_row *row = ks_rows_add(expansion->rows, "%s", expansion->text->str);
    memcpy(row->dtypes, expansion->attributes.dtypes, sizeof row->dtypes);
    memcpy(row->formats, expansion->attributes.formats, sizeof row->formats);
    return 0;
}

static int walk(struct expansion *expansion, int depth)
{
    if (depth == expansion->axis_count)
        return visit_point(expansion);

    const struct axis *axis = &expansion->axes[depth];
    for (size_t i = 0; i < axis->values.count; i += axis->width) {
        for (int j = 0; j < axis->width; j++)
            expansion->variables[axis->slot + j] = ks_value_int(axis->values.at[i + j]);
        if (walk(expansion, depth + 1) < 0)
            return -1;
    }
    return 0;
}

static int check_size(const struct expansion *expansion)
{
    int most = expansion->constraints->len ? KS_PATTERN_MAX_POINTS : KS_MAX_ROWS;
    double points = 1;

    for (int i = 0; i < expansion->axis_count; i++)
        points *= (double)expansion->axes[i].values.count / expansion->axes[i].width;
    if (points > most)
        return ks_node_fail(expansion->pattern, expansion->err,
                            "the iterators make %.0f points; the limit is %d", points, most);
    return 0;
}

int ks_pattern_expand(const struct ks_grid_catalog *catalog, const struct ks_node *pattern,
                      GPtrArray *rows, struct ks_error *err)
{
    static const char keys[] =
        "iterators constants constraints inputs outputs model_nk_pairs extra_nk_pairs "
        "fallback_iterators input_dtypes input_formats output_dtypes output_formats "
        "generator_function description";
    g_autoptr(ks_doc) doc = ks_doc_create();
    g_autoptr(ks_scope) scope = ks_scope_create();
    g_autoptr(GPtrArray) constraints = g_ptr_array_new(), inputs = g_ptr_array_new(),
                         outputs = g_ptr_array_new();
    g_autoptr(GString) text = g_string_new(NULL);
    struct expansion expansion = {catalog,
                                  pattern,
                                  doc,
                                  scope,
                                  .constraints = constraints,
                                  .tensors = {inputs, outputs},
                                  .text = text,
                                  .rows = rows,
                                  .err = err};
    struct ks_row *attributes = &expansion.attributes;

    if (!(expansion.pattern = ks_known_keys(doc, pattern, keys, err)) ||
        define_constants(&expansion) < 0 || define_axes(&expansion) < 0 ||
        compile_list(&expansion, "constraints", false, constraints) < 0 ||
        compile_list(&expansion, "inputs", true, inputs) < 0 ||
        compile_list(&expansion, "outputs", true, outputs) < 0 ||
        join_words(&expansion, "input_dtypes", &attributes->dtypes[KS_INPUTS]) < 0 ||
        join_words(&expansion, "input_formats", &attributes->formats[KS_INPUTS]) < 0 ||
        join_words(&expansion, "output_dtypes", &attributes->dtypes[KS_OUTPUTS]) < 0 ||
        join_words(&expansion, "output_formats", &attributes->formats[KS_OUTPUTS]) < 0 ||
        check_size(&expansion) < 0)
        return -1;
    return walk(&expansion, 0);
}
