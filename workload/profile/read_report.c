/* AutoKernel's profile_report.json, and ours, which adds exact times, types and shapes to it. */
#include <math.h>
#include <string.h>

#include "workload/profile/operation.h"
#include "workload/profile/readers.h"
#include "workload/profile/tally.h"

struct reader {
    struct ks_profile *profile;
    struct ks_doc *doc;
    const struct ks_node *root;
    bool is_ours;
    bool counts_twice; /* so its own total is of no use */
    struct ks_error *err;
};

/* The value of the first of these keys that has one, or NULL. */
#define first_of(map, ...) find_first(map, (const char *const[]){__VA_ARGS__, NULL})
static const struct ks_node *find_first(const struct ks_node *map, const char *const *keys)
{
    for (; *keys; keys++) {
        const struct ks_node *node = ks_node_get(map, *keys);

        if (node && (node->count || *node->text))
            return node;
    }
    return NULL;
}

static const char *text_of(const struct ks_node *node)
{
    return node ? node->text : "";
}

/* The value times `scale`, rounded. `amount` stays as it is if there is none. */
static int read_amount(const struct ks_node *node, double scale, int64_t *amount,
                       struct ks_error *err)
{
    double real;

    if (!node)
        return 0;
    if (!ks_node_real(node, &real) || !(real >= 0 && real * scale <= (double)KS_TALLY_MAX))
        return ks_node_fail(node, err, "'%.200s' is no time or count, or is out of range",
                            node->text);
    *amount = llround(real * scale);
    return 0;
}

static int read_time(const struct ks_node *row, struct ks_hotspot *hotspot, struct ks_error *err)
{
    const struct ks_node *total = first_of(row, "gpu_time_ms", "total_gpu_time_ms");
    int64_t product_ns = -1;

    if (!total)
        return ks_node_fail(row, err, "the entry has no 'gpu_time_ms'");
    hotspot->calls = 1;
    if (read_amount(first_of(row, "call_count"), 1, &hotspot->calls, err) < 0 ||
        read_amount(total, 1e6, &hotspot->time_ns, err) < 0 ||
        read_amount(first_of(row, "avg_time_us"), 1e3 * (double)hotspot->calls, &product_ns, err) <
            0)
        return -1;
    /* The total is rounded to 1,000 ns and the average to 10, so few calls are better by that. */
    if (product_ns >= 0 && llabs(product_ns - hotspot->time_ns) <= 500)
        hotspot->time_ns = product_ns;
    return read_amount(first_of(row, "gpu_time_ns"), 1, &hotspot->time_ns, err);
}

/* The pairs in text such as "B=1, H=32" as a map, or NULL if there are none. */
static const struct ks_node *parse_pairs(struct ks_doc *doc, const struct ks_node *text)
{
    g_autoptr(GRegex) pair = g_regex_new("([A-Za-z_]\\w*)\\s*=\\s*(\\d+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    struct ks_node *map = ks_doc_node(doc, text, KS_NODE_MAP);

    for (g_regex_match(pair, text->text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        ks_doc_put(doc, map, ks_doc_keep(doc, g_match_info_fetch(match, 1)),
                   ks_doc_scalar(doc, text, ks_doc_keep(doc, g_match_info_fetch(match, 2))));
    return map->count ? map : NULL;
}

/* A shape that the entry states by its dimensions' names, or NULL. */
static const struct ks_node *stated_shape(struct ks_doc *doc, const struct ks_node *row)
{
    const struct ks_node *text = first_of(row, "shape_info", "shape"),
                         *map = first_of(row, "shapes", "shape");
    const struct ks_node *pairs = text && strchr(text->text, '=') ? parse_pairs(doc, text) : NULL;

    return pairs ? pairs : map && map->kind == KS_NODE_MAP ? map : NULL;
}

static int read_operation(const struct reader *reader, const struct ks_node *row,
                          struct ks_operation *operation)
{
    const struct ks_op_rules *rules = reader->profile->rules;
    const struct ks_node *shape = stated_shape(reader->doc, row), *name = first_of(row, "name");
    const struct ks_op_type *type = ks_op_rules_type(rules, text_of(first_of(row, "op_type")));

    /* AutoKernel's own op_type comes from the name, by rules that are often wrong. */
    *operation = type && (shape || !name)
                     ? (struct ks_operation){type->name, type}
                     : ks_op_rules_recognize(rules, text_of(name),
                                             &(struct ks_op_arguments){
                                                 text_of(first_of(row, "shape_info")), "", "", ""});
    operation->dtype =
        ks_type_find(text_of(first_of(reader->is_ours ? row : reader->root, "dtype")));
    if (!operation->type || !shape)
        return 0;
    if (ks_operation_read(operation, shape, reader->err) < 0)
        return -1;
    for (size_t i = 0; ks_operation_has_shape(operation) && i < operation->type->trait_count; i++) {
        const struct ks_trait *trait = &operation->type->traits[i];
        const struct ks_node *option = first_of(row, trait->name);

        if (trait->role == KS_TRAIT_OPTION && option)
            ks_operation_set(operation, i, ks_literal(option));
        else if (trait->role == KS_TRAIT_MORE_DIM)
            ks_operation_set(operation, i, ks_operation_value(operation, i));
    }
    return 0;
}

/* AutoKernel lists each operator, with its arguments, and then its kernels again. */
static bool has_operators(const struct ks_node *rows)
{
    for (size_t i = 0; i < rows->count; i++)
        if (*text_of(first_of(rows->items[i], "shape_info")) == '[')
            return true;
    return false;
}

/* Add the row's time to `dropped_ns` if that is given, and otherwise to the profile. */
static int read_row(const struct reader *reader, const struct ks_node *row, bool is_transfer,
                    int64_t *dropped_ns)
{
    struct ks_hotspot read = {.operation = {"transfer"}};
    struct ks_error cause;

    if (read_time(row, &read, reader->err) < 0 ||
        (!is_transfer && read_operation(reader, row, &read.operation) < 0))
        return -1;
    if (dropped_ns || g_strcmp0(read.operation.class, "overhead") == 0) {
        if (dropped_ns)
            *dropped_ns = MIN(*dropped_ns + read.time_ns, KS_TALLY_MAX);
        return 0;
    }

    struct ks_hotspot *hotspot =
        ks_tally_open(reader->profile, text_of(first_of(row, "name", "op_type")),
                      text_of(first_of(row, "shape_info")), read.operation);
    hotspot->time_ns = read.time_ns;
    hotspot->calls = read.calls;
    if (!hotspot->is_transfer &&
        ks_tally_count(reader->profile, read.time_ns, read.calls, &cause) < 0)
        return ks_node_fail(row, reader->err, "%s", cause.text);
    return 0;
}

static int read_rows(const struct reader *reader, const struct ks_node *rows)
{
    struct ks_profile *profile = reader->profile;
    const struct ks_node *transfers = first_of(reader->root, "copies_and_fills");
    int64_t dropped_ns = 0;

    for (size_t i = 0; i < rows->count; i++) {
        const struct ks_node *row = rows->items[i];
        bool is_repeat = reader->counts_twice && !first_of(row, "shape_info", "shape", "shapes");

        if (read_row(reader, row, false, is_repeat ? &dropped_ns : NULL) < 0)
            return -1;
    }
    for (size_t i = 0; i < ks_node_count(transfers); i++)
        if (read_row(reader, transfers->items[i], true, NULL) < 0)
            return -1;
    if (dropped_ns)
        ks_tally_note(profile,
                      "the report counts work twice, under operators (%.3f ms) and under their "
                      "kernels (%.3f ms); only the operators are used",
                      1e-6 * (double)profile->time_ns, 1e-6 * (double)dropped_ns);
    return 0;
}

static int read_heading(const struct reader *reader)
{
    struct ks_profile *profile = reader->profile;
    const struct ks_node *root = reader->root, *model = first_of(root, "model_name", "model"),
                         *input = first_of(root, "input_shape");
    int64_t total_ns = 0, size = 0;

    if (model)
        profile->model = ks_tally_text(profile, model->text);
    profile->class_name = ks_tally_text(profile, text_of(first_of(root, "class_name")));
    profile->gpu_name = ks_tally_text(profile, text_of(first_of(root, "gpu_name")));
    for (size_t i = 0; i < ks_node_count(input); i++) {
        if (read_amount(input->items[i], 1, &size, reader->err) < 0)
            return -1;
        g_array_append_val(profile->input_shape, size);
    }
    if (read_amount(first_of(root, "profile_iters"), 1, &profile->iterations, reader->err) < 0 ||
        read_amount(first_of(root, "total_gpu_time_ms"), 1e6, &total_ns, reader->err) < 0 ||
        read_amount(first_of(root, "total_gpu_time_ns"), 1, &total_ns, reader->err) < 0 ||
        read_amount(first_of(root, "total_launches"), 1, &profile->launches, reader->err) < 0 ||
        read_amount(first_of(root, "gpu_memory_bytes"), 1, &profile->memory_bytes, reader->err) < 0)
        return -1;
    /* The list may hold only the leaders. */
    if (!reader->counts_twice)
        profile->time_ns = MAX(profile->time_ns, total_ns);
    return 0;
}

int ks_read_report(struct ks_profile *profile, const char *path, struct ks_error *err)
{
    g_autoptr(ks_doc) doc = ks_doc_create();
    const struct ks_node *root = ks_doc_read(doc, path, err);
    const struct ks_node *rows = first_of(root, "top_kernels", "kernels", "bottleneck_kernels");
    struct reader reader = {profile, doc, root, first_of(root, "total_gpu_time_ns") != NULL,
                            .err = err};

    if (!root)
        return ks_fail_within(err, "%s has no 'traceEvents', and cannot be read as a report", path);
    if (!rows || rows->kind != KS_NODE_LIST)
        return ks_node_fail(
            root, err, "this has neither a trace's 'traceEvents' nor a report's 'top_kernels'");
    reader.counts_twice = !reader.is_ours && has_operators(rows);
    return read_rows(&reader, rows) < 0 ? -1 : read_heading(&reader);
}
