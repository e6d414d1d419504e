#include "generator/schema.h"

#define WORDS(...)                 \
    .words = (const char *const[]) \
    {                              \
        __VA_ARGS__, NULL          \
    }

static const struct ks_form range_fields[] = {
    {"min", ks_form_text},
    {"max", ks_form_text},
    {"step", ks_form_text},
    {"factor", ks_form_text},
    {NULL},
};
static const struct ks_form parameter = {.normalise = ks_form_values, .inner = range_fields};

static const struct ks_form option_fields[] = {{"default", ks_form_text}, {NULL}};
static const struct ks_form option = {.normalise = ks_form_values, .inner = option_fields};

static const struct ks_form kernel_fields[] = {
    {"grid", ks_form_list, &ks_form_item},
    {"block", ks_form_list, &ks_form_item},
    {"shared", ks_form_text},
    {"cluster", ks_form_list, &ks_form_item},
    {"overlap", ks_form_text},
    {NULL},
};
static const struct ks_form later_fields[] = {
    {"entry", ks_form_text}, {"when", ks_form_text}, {.rest = kernel_fields}};
static const struct ks_form later = {"a launch", ks_form_record, later_fields};
static const struct ks_form launch_fields[] = {
    {"first", ks_form_list, &later}, {"then", ks_form_list, &later}, {.rest = kernel_fields}};

static const struct ks_form reference_fields[] = {
    {"entry", ks_form_text},
    {"source", ks_form_text},
    {"launch", ks_form_record, launch_fields},
    {NULL},
};

static const struct ks_form fill_fields[] = {{"value", ks_form_text},
                                             {"min", ks_form_text},
                                             {"max", ks_form_text},
                                             {"file", ks_form_text},
                                             {NULL}};
static const struct ks_form expected_fields[] = {
    {"value", ks_form_text}, {"file", ks_form_text}, {NULL}};

static const struct ks_form map_fields[] = {
    {"of", ks_form_text},
    {"box", ks_form_list, &ks_form_item},
    {"shape", ks_form_list, &ks_form_item},
    {"strides", ks_form_list, &ks_form_item},
    {"offset", ks_form_text},
    {"swizzle", ks_form_text},
    {"l2_promotion", ks_form_text},
    {"when", ks_form_text},
    {NULL},
};

static const struct ks_form argument_fields[] = {
    {"name", ks_form_text},
    {"type", ks_form_text},
    {"value", ks_form_text},
    {"shape", ks_form_list, &ks_form_item},
    {"role", ks_form_word, WORDS("in", "out", "inout", "scratch")},
    {"strides", ks_form_list, &ks_form_item},
    {"fill", ks_form_record_or_word, fill_fields, WORDS("uniform", "normal", "zeros", "ones")},
    {"zeroed", ks_form_truth},
    {"expected", ks_form_short_record, expected_fields},
    {"symbol", ks_form_text},
    {"passed", ks_form_truth},
    {"tensor_map", ks_form_record, map_fields},
    {NULL},
};
static const struct ks_form argument = {"an argument", ks_form_record, argument_fields};

static const struct ks_form listing_fields[] = {
    {"file", ks_form_text}, {"count_file", ks_form_text}, {"line", ks_form_text}, {NULL}};

static const struct ks_form tolerance_fields[] = {
    {"rtol", ks_form_text}, {"atol", ks_form_text}, {NULL}};

static const struct ks_form named_argument = {"an argument", ks_form_short_record, argument_fields};

static const struct ks_form baseline_fields[] = {
    {"name", ks_form_text},
    {"instance", ks_form_named, &ks_form_item},
    {"source", ks_form_text},
    {"entry", ks_form_text},
    {"arguments", ks_form_list, &named_argument},
    {"runtime_parameters", ks_form_named, &parameter},
    {"macros", ks_form_named, &ks_form_item},
    {"constraints", ks_form_list, &ks_form_item},
    {"compiler", ks_form_text},
    {"flags", ks_form_flags, &ks_form_item},
    {"include", ks_form_list, &ks_form_item},
    {NULL},
};
static const struct ks_form baseline = {"a baseline that is no map", ks_form_truth_or_record,
                                        baseline_fields};

static const struct ks_form rule = {"a rule of the shortlist", ks_form_truth_or_text};

/* A section of a campaign. */
static const struct ks_form choice_fields[] = {
    {"parameters", ks_form_named, &parameter, KS_MERGE_BY_NAME},
    {"constraints", ks_form_list, &ks_form_item, KS_MERGE_APPEND},
    {"shortlist", ks_form_list, &rule, KS_MERGE_APPEND},
    {"flags", ks_form_flags, &ks_form_item, KS_MERGE_APPEND},
    {"include", ks_form_list, &ks_form_item, KS_MERGE_APPEND},
    {"compiler", ks_form_text},
    {"tolerance", ks_form_record, tolerance_fields},
    {"cache", ks_form_word, WORDS("cold", "warm")},
    {"baselines", ks_form_list, &baseline, KS_MERGE_APPEND},
    {NULL},
};

/* A section of a family. */
static const struct ks_form section_fields[] = {
    {"source", ks_form_text},
    {"prelude", ks_form_text},
    {"entry", ks_form_text},
    {"reference", ks_form_short_record, reference_fields},
    {"arguments", ks_form_list, &argument},
    {"launch", ks_form_record, launch_fields},
    {"artifact", ks_form_word, WORDS("module", "library")},
    {"runtime_parameters", ks_form_named, &parameter, KS_MERGE_BY_NAME},
    {"let", ks_form_named, &ks_form_item, KS_MERGE_BY_NAME},
    {"macros", ks_form_named, &ks_form_item, KS_MERGE_BY_NAME},
    {"instance_name", ks_form_text},
    {"listing", ks_form_record, listing_fields},
    {"flops", ks_form_text},
    {"bytes", ks_form_text},
    {"sum_length", ks_form_text},
    {"files", ks_form_list, &ks_form_item, KS_MERGE_APPEND},
    {.rest = choice_fields},
};

static const struct ks_form shape = {"a shape", ks_form_anything};

static const struct ks_form config_key_fields[] = {
    {"key", ks_form_text},     {"words", ks_form_list, &ks_form_item},
    {"min", ks_form_text},     {"optional", ks_form_truth},
    {"single", ks_form_truth}, {NULL},
};
static const struct ks_form config_key = {.normalise = ks_form_short_record,
                                          .inner = config_key_fields};

static const struct ks_form file_text = {.normalise = ks_form_anything};

static const struct ks_form family_fields[] = {
    {"extends", ks_form_text},
    {"name", ks_form_text},
    {"description", ks_form_anything},
    {"options", ks_form_named, &option, KS_MERGE_BY_NAME},
    {"dims", ks_form_list, &ks_form_item},
    {"shape_defaults", ks_form_named, &ks_form_item, KS_MERGE_BY_NAME},
    {"quiet_defaults", ks_form_truth},
    {"config_keys", ks_form_named, &config_key, KS_MERGE_BY_NAME},
    {"texts", ks_form_named, &file_text, KS_MERGE_BY_NAME},
    {"shapes", ks_form_list, &shape},
    {"cpu", ks_form_record, section_fields, KS_MERGE_BY_FIELD},
    {"gpu", ks_form_record, section_fields, KS_MERGE_BY_FIELD},
    {"cuda", ks_form_record, section_fields, KS_MERGE_BY_FIELD},
    {"hip", ks_form_record, section_fields, KS_MERGE_BY_FIELD},
    {.rest = section_fields},
};

static const struct ks_form sweep_fields[] = {
    {"family", ks_form_text},
    {"config", ks_form_text},
    {"shapes", ks_form_list, &shape},
    {"cpu", ks_form_record, choice_fields},
    {"gpu", ks_form_record, choice_fields},
    {"cuda", ks_form_record, choice_fields},
    {"hip", ks_form_record, choice_fields},
    {.rest = choice_fields},
};

struct ks_node *ks_schema_family(struct ks_doc *doc, const struct ks_node *node,
                                 struct ks_error *err)
{
    static const struct ks_form family = {"a family", ks_form_record, family_fields};

    node = ks_form_record(doc, &family, node, err);
    return node ? ks_doc_copy(doc, node) : NULL;
}

struct ks_node *ks_schema_sweep(struct ks_doc *doc, const struct ks_node *node,
                                const struct ks_node *options, struct ks_error *err)
{
    struct ks_node *keys = ks_form_keys(doc, node, sweep_fields);

    for (size_t i = 0; i < ks_node_count(options); i++) {
        const struct ks_node *name = options->keys[i];

        if (ks_node_find(keys, name->text) >= 0) {
            ks_node_error(name, err, "an option cannot be named '%s', which is a campaign's key",
                          name->text);
            return NULL;
        }
        ks_node_add(keys, NULL, name);
    }
    node = ks_form_respell(doc, node, keys, err);

    struct ks_node *sweep = node ? ks_form_fields(doc, sweep_fields, node, err) : NULL;
    if (!sweep)
        return NULL;

    struct ks_node *chosen = ks_doc_node(doc, node, KS_NODE_MAP);
    for (size_t i = 0; i < node->count; i++)
        if (ks_node_get(options, node->keys[i]->text))
            ks_node_add(chosen, node->keys[i], node->items[i]);
    ks_doc_put(doc, sweep, "options", chosen);
    return sweep;
}

void ks_schema_overlay(struct ks_doc *doc, struct ks_node *section, const struct ks_node *layer)
{
    ks_form_overlay(doc, section_fields, section, layer);
}

void ks_schema_extend(struct ks_doc *doc, struct ks_node *base, const struct ks_node *family)
{
    ks_form_overlay(doc, family_fields, base, family);
    base->file = family->file;
    base->line = family->line;
}

struct ks_layer ks_schema_layer(const struct ks_node *node, int position)
{
    enum { CPU = 1 << KS_BACKEND_CPU, CUDA = 1 << KS_BACKEND_CUDA, HIP = 1 << KS_BACKEND_HIP };
    const struct ks_layer layers[KS_LAYER_COUNT] = {
        {node, CPU | CUDA | HIP},        {ks_node_get(node, "gpu"), CUDA | HIP},
        {ks_node_get(node, "cpu"), CPU}, {ks_node_get(node, "cuda"), CUDA},
        {ks_node_get(node, "hip"), HIP},
    };

    return layers[position];
}

const struct ks_node *ks_schema_require(const struct ks_node *map, const char *key,
                                        const char *what, struct ks_error *err)
{
    const struct ks_node *value = ks_node_get(map, key);

    if (!value)
        ks_node_error(map, err, "%s needs the key '%s'", what, key);
    return value;
}
