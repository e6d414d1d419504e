#include "generator/schema.h"

#include <string.h>

enum merge { REPLACE, APPEND, BY_NAME, BY_FIELD };

struct field;
typedef const struct ks_node *form(struct ks_doc *doc, const struct field *field,
                                   const struct ks_node *node, struct ks_error *err);

struct field {
    const char *key;
    form *normalise;
    const struct field *inner; /* a record's fields, or the one field of each item or value */
    enum merge merge;
    const char *const *words;
    const struct field *rest; /* in the row that ends a record: more of its fields */
};

static const struct ks_node *refuse(const struct field *field, const struct ks_node *node,
                                    const char *expected, struct ks_error *err)
{
    static const char *const kinds[] = {"nothing", "a single value", "a list", "a map"};

    if (*node->text)
        ks_node_error(node, err, "%s must be %s, not '%.200s'", field->key, expected, node->text);
    else
        ks_node_error(node, err, "%s must be %s, not %s", field->key, expected,
                      kinds[node->kind == KS_NODE_SCALAR ? KS_NODE_NULL : node->kind]);
    return NULL;
}

static const struct ks_node *anything(struct ks_doc *doc, const struct field *field,
                                      const struct ks_node *node, struct ks_error *err)
{
    return node;
}

static const struct ks_node *text(struct ks_doc *doc, const struct field *field,
                                  const struct ks_node *node, struct ks_error *err)
{
    g_autofree char *stripped = g_strstrip(g_strdup(node->text));

    if (!*stripped)
        return refuse(field, node, "a single value", err);
    return ks_doc_scalar(doc, node, stripped);
}

static struct ks_node *word_list(struct ks_doc *doc, const struct ks_node *at,
                                 const char *const *words)
{
    struct ks_node *list = ks_doc_node(doc, at, KS_NODE_LIST);

    for (; *words; words++)
        ks_node_add(list, NULL, ks_doc_scalar(doc, at, *words));
    return list;
}

static const struct ks_node *word(struct ks_doc *doc, const struct field *field,
                                  const struct ks_node *node, struct ks_error *err)
{
    const struct ks_node *known = word_list(doc, node, field->words);

    if (!(node = text(doc, field, node, err)))
        return NULL;

    int position = ks_node_find(known, node->text);
    if (position >= 0)
        return known->items[position];
    ks_node_error_unknown(node, field->key, node->text, known, err);
    return NULL;
}

static const struct ks_node *truth(struct ks_doc *doc, const struct field *field,
                                   const struct ks_node *node, struct ks_error *err)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1", NULL};
    int position = ks_node_find(word_list(doc, node, words), node->text);

    if (position < 0)
        return refuse(field, node, "true or false", err);
    return ks_doc_scalar(doc, node, words[position % 2]);
}

static const struct ks_node *list(struct ks_doc *doc, const struct field *field,
                                  const struct ks_node *node, struct ks_error *err)
{
    struct ks_node *result = ks_doc_node(doc, node, KS_NODE_LIST);
    bool is_list = node->kind == KS_NODE_LIST;

    for (size_t i = 0; i < (is_list ? node->count : 1); i++) {
        const struct ks_node *item =
            field->inner->normalise(doc, field->inner, is_list ? node->items[i] : node, err);

        if (!item)
            return NULL;
        ks_node_add(result, NULL, item);
    }
    return result;
}

static const struct ks_node *flags(struct ks_doc *doc, const struct field *field,
                                   const struct ks_node *node, struct ks_error *err)
{
    g_auto(GStrv) words = NULL;

    if (node->kind != KS_NODE_SCALAR)
        return list(doc, field, node, err);
    if (!g_shell_parse_argv(node->text, NULL, &words, NULL))
        return refuse(field, node, "a list, or words with their quotes closed", err);
    return word_list(doc, node, (const char *const *)words);
}

static bool is_empty(const struct ks_node *node)
{
    return node->kind != KS_NODE_SCALAR && node->count == 0;
}

/* A map whose keys the user chooses. */
static const struct ks_node *named(struct ks_doc *doc, const struct field *field,
                                   const struct ks_node *node, struct ks_error *err)
{
    struct ks_node *result = ks_doc_node(doc, node, KS_NODE_MAP);

    if (node->kind != KS_NODE_MAP)
        return refuse(field, node, "a map from names to values", err);
    if (node->count > KS_MAX_NAMES)
        return refuse(field, node, "at most " G_STRINGIFY(KS_MAX_NAMES) " names", err);
    for (size_t i = 0; i < node->count; i++) {
        struct field entry = *field->inner;

        entry.key = node->keys[i]->text;

        const struct ks_node *value = node->items[i];
        if (!is_empty(value) && !(value = entry.normalise(doc, &entry, value, err)))
            return NULL;
        if (is_empty(value)) {
            ks_node_error(node->keys[i], err, "'%.200s' has no value", entry.key);
            return NULL;
        }
        ks_node_add(result, node->keys[i], value);
    }
    return result;
}

/* `field` if it is one, else the first of its record's further fields, or NULL. */
static const struct field *settle(const struct field *field)
{
    return field->key ? field : field->rest;
}

static struct ks_node *key_list(struct ks_doc *doc, const struct ks_node *at,
                                const struct field *fields)
{
    struct ks_node *keys = ks_doc_node(doc, at, KS_NODE_LIST);

    for (const struct field *field = fields; field; field = settle(field + 1))
        ks_node_add(keys, NULL, ks_doc_scalar(doc, at, field->key));
    return keys;
}

/* The same map with each key spelled as in `known`, and without the keys that have no value. */
static const struct ks_node *respell(struct ks_doc *doc, const struct ks_node *map,
                                     const struct ks_node *known, struct ks_error *err)
{
    struct ks_node *result = ks_doc_node(doc, map, KS_NODE_MAP);

    for (size_t i = 0; i < map->count; i++) {
        const struct ks_node *key = map->keys[i], *value = map->items[i];
        int position = ks_node_find(known, key->text);

        if (position < 0) {
            ks_node_error_unknown(key, "key", key->text, known, err);
            return NULL;
        }
        key = ks_doc_scalar(doc, key, known->items[position]->text);
        if (ks_node_get(result, key->text)) {
            ks_node_error(key, err, "the key '%s' is given twice", key->text);
            return NULL;
        }
        if (value->count || *value->text)
            ks_node_add(result, key, value);
    }
    return result;
}

static struct ks_node *normalise_fields(struct ks_doc *doc, const struct field *fields,
                                        const struct ks_node *map, struct ks_error *err)
{
    struct ks_node *result = ks_doc_node(doc, map, KS_NODE_MAP);

    for (const struct field *field = fields; field; field = settle(field + 1)) {
        int position = ks_node_find(map, field->key);

        if (position < 0)
            continue;

        const struct ks_node *value = field->normalise(doc, field, map->items[position], err);
        if (!value)
            return NULL;
        ks_node_add(result, map->keys[position], value);
    }
    return result;
}

static const struct ks_node *record(struct ks_doc *doc, const struct field *field,
                                    const struct ks_node *node, struct ks_error *err)
{
    const struct ks_node *keys = key_list(doc, node, field->inner);

    if (node->kind != KS_NODE_MAP) {
        g_autofree char *expected =
            g_strdup_printf("a map with keys such as '%s'", keys->items[0]->text);

        return refuse(field, node, expected, err);
    }
    node = respell(doc, node, keys, err);
    return node ? normalise_fields(doc, field->inner, node, err) : NULL;
}

/* A record, or just the value of its first field. */
static const struct ks_node *short_record(struct ks_doc *doc, const struct field *field,
                                          const struct ks_node *node, struct ks_error *err)
{
    if (node->kind == KS_NODE_SCALAR) {
        struct ks_node *map = ks_doc_node(doc, node, KS_NODE_MAP);

        ks_doc_put(doc, map, field->inner->key, node);
        node = map;
    }
    return record(doc, field, node, err);
}

static const struct ks_node *fill(struct ks_doc *doc, const struct field *field,
                                  const struct ks_node *node, struct ks_error *err)
{
    double number;

    return (node->kind == KS_NODE_MAP || ks_node_real(node, &number) ? short_record
                                                                     : word)(doc, field, node, err);
}

static const struct field item = {"an item of a list", text};
static const struct field items = {.normalise = list, .inner = &item};

static const struct ks_node *values(struct ks_doc *doc, const struct field *field,
                                    const struct ks_node *node, struct ks_error *err)
{
    /* YAML takes this for one word, which C would then take for its comma operator. */
    if (node->kind == KS_NODE_SCALAR &&
        g_regex_match_simple("^[-\\d.]+(\\s*,\\s*[-\\d.]+)+,?\\z", node->text, G_REGEX_RAW, 0)) {
        ks_node_error(node, err, "several values need square brackets: [%.200s]", node->text);
        return NULL;
    }
    return node->kind == KS_NODE_MAP ? record(doc, field, node, err) : list(doc, &items, node, err);
}

#define WORDS(...)                 \
    .words = (const char *const[]) \
    {                              \
        __VA_ARGS__, NULL          \
    }

static const struct field range_fields[] = {
    {"min", text}, {"max", text}, {"step", text}, {"factor", text}, {NULL},
};
static const struct field parameter = {.normalise = values, .inner = range_fields};

static const struct field option_fields[] = {{"default", text}, {NULL}};
static const struct field option = {.normalise = values, .inner = option_fields};

static const struct field kernel_fields[] = {
    {"grid", list, &item},    {"block", list, &item}, {"shared", text},
    {"cluster", list, &item}, {"overlap", text},      {NULL},
};
static const struct field later_fields[] = {
    {"entry", text}, {"when", text}, {.rest = kernel_fields}};
static const struct field later = {"a launch", record, later_fields};
static const struct field launch_fields[] = {
    {"first", list, &later}, {"then", list, &later}, {.rest = kernel_fields}};

static const struct field reference_fields[] = {
    {"entry", text},
    {"source", text},
    {"launch", record, launch_fields},
    {NULL},
};

static const struct field fill_fields[] = {
    {"value", text}, {"min", text}, {"max", text}, {"file", text}, {NULL}};
static const struct field expected_fields[] = {{"value", text}, {"file", text}, {NULL}};

static const struct field map_fields[] = {
    {"of", text},     {"box", list, &item}, {"shape", list, &item}, {"strides", list, &item},
    {"offset", text}, {"swizzle", text},    {"l2_promotion", text}, {"when", text},
    {NULL},
};

static const struct field argument_fields[] = {
    {"name", text},
    {"type", text},
    {"value", text},
    {"shape", list, &item},
    {"role", word, WORDS("in", "out", "inout", "scratch")},
    {"strides", list, &item},
    {"fill", fill, fill_fields, WORDS("uniform", "normal", "zeros", "ones")},
    {"zeroed", truth},
    {"expected", short_record, expected_fields},
    {"symbol", text},
    {"passed", truth},
    {"tensor_map", record, map_fields},
    {NULL},
};
static const struct field argument = {"an argument", record, argument_fields};

static const struct field listing_fields[] = {
    {"file", text}, {"count_file", text}, {"line", text}, {NULL}};

static const struct field tolerance_fields[] = {{"rtol", text}, {"atol", text}, {NULL}};

/* A record, or true or false. */
static const struct ks_node *switch_or_record(struct ks_doc *doc, const struct field *field,
                                              const struct ks_node *node, struct ks_error *err)
{
    return (node->kind == KS_NODE_SCALAR ? truth : record)(doc, field, node, err);
}

static const struct field named_argument = {"an argument", short_record, argument_fields};

static const struct field baseline_fields[] = {
    {"name", text},
    {"instance", named, &item},
    {"source", text},
    {"entry", text},
    {"arguments", list, &named_argument},
    {"runtime_parameters", named, &parameter},
    {"macros", named, &item},
    {"constraints", list, &item},
    {"compiler", text},
    {"flags", flags, &item},
    {"include", list, &item},
    {NULL},
};
static const struct field baseline = {"a baseline that is no map", switch_or_record,
                                      baseline_fields};

/* An expression; or true or false, however it is spelt. */
static const struct ks_node *switch_or_text(struct ks_doc *doc, const struct field *field,
                                            const struct ks_node *node, struct ks_error *err)
{
    const struct ks_node *result = truth(doc, field, node, NULL);

    return result ? result : text(doc, field, node, err);
}

static const struct field rule = {"a rule of the shortlist", switch_or_text};

/* A section of a campaign. */
static const struct field choice_fields[] = {
    {"parameters", named, &parameter, BY_NAME}, {"constraints", list, &item, APPEND},
    {"shortlist", list, &rule, APPEND},         {"flags", flags, &item, APPEND},
    {"include", list, &item, APPEND},           {"compiler", text},
    {"tolerance", record, tolerance_fields},    {"cache", word, WORDS("cold", "warm")},
    {"baselines", list, &baseline, APPEND},     {NULL},
};

/* A section of a family. */
static const struct field section_fields[] = {
    {"source", text},
    {"prelude", text},
    {"entry", text},
    {"reference", short_record, reference_fields},
    {"arguments", list, &argument},
    {"launch", record, launch_fields},
    {"artifact", word, WORDS("module", "library")},
    {"runtime_parameters", named, &parameter, BY_NAME},
    {"let", named, &item, BY_NAME},
    {"macros", named, &item, BY_NAME},
    {"instance_name", text},
    {"listing", record, listing_fields},
    {"flops", text},
    {"bytes", text},
    {"sum_length", text},
    {"files", list, &item, APPEND},
    {.rest = choice_fields},
};

static const struct field shape = {"a shape", anything};

static const struct field config_key_fields[] = {
    {"key", text},       {"words", list, &item}, {"min", text},
    {"optional", truth}, {"single", truth},      {NULL},
};
static const struct field config_key = {.normalise = short_record, .inner = config_key_fields};

static const struct field file_text = {.normalise = anything};

static const struct field family_fields[] = {
    {"extends", text},
    {"name", text},
    {"description", anything},
    {"options", named, &option, BY_NAME},
    {"dims", list, &item},
    {"shape_defaults", named, &item, BY_NAME},
    {"quiet_defaults", truth},
    {"config_keys", named, &config_key, BY_NAME},
    {"texts", named, &file_text, BY_NAME},
    {"shapes", list, &shape},
    {"cpu", record, section_fields, BY_FIELD},
    {"gpu", record, section_fields, BY_FIELD},
    {"cuda", record, section_fields, BY_FIELD},
    {"hip", record, section_fields, BY_FIELD},
    {.rest = section_fields},
};

static const struct field sweep_fields[] = {
    {"family", text},
    {"config", text},
    {"shapes", list, &shape},
    {"cpu", record, choice_fields},
    {"gpu", record, choice_fields},
    {"cuda", record, choice_fields},
    {"hip", record, choice_fields},
    {.rest = choice_fields},
};

struct ks_node *ks_schema_family(struct ks_doc *doc, const struct ks_node *node,
                                 struct ks_error *err)
{
    static const struct field family = {"a family", record, family_fields};

    node = record(doc, &family, node, err);
    return node ? ks_doc_copy(doc, node) : NULL;
}

struct ks_node *ks_schema_sweep(struct ks_doc *doc, const struct ks_node *node,
                                const struct ks_node *options, struct ks_error *err)
{
    struct ks_node *keys = key_list(doc, node, sweep_fields);

    for (size_t i = 0; i < ks_node_count(options); i++) {
        const struct ks_node *name = options->keys[i];

        if (ks_node_find(keys, name->text) >= 0) {
            ks_node_error(name, err, "an option cannot be named '%s', which is a campaign's key",
                          name->text);
            return NULL;
        }
        ks_node_add(keys, NULL, name);
    }
    node = respell(doc, node, keys, err);

    struct ks_node *sweep = node ? normalise_fields(doc, sweep_fields, node, err) : NULL;
    if (!sweep)
        return NULL;

    struct ks_node *chosen = ks_doc_node(doc, node, KS_NODE_MAP);
    for (size_t i = 0; i < node->count; i++)
        if (ks_node_get(options, node->keys[i]->text))
            ks_node_add(chosen, node->keys[i], node->items[i]);
    ks_doc_put(doc, sweep, "options", chosen);
    return sweep;
}

static void overlay(struct ks_doc *doc, const struct field *fields, struct ks_node *map,
                    const struct ks_node *layer)
{
    for (const struct field *field = fields; field; field = settle(field + 1)) {
        const struct ks_node *old = ks_node_get(map, field->key);
        const struct ks_node *value = ks_node_get(layer, field->key);

        if (value && old && field->merge != REPLACE) {
            struct ks_node *merged = ks_doc_copy(doc, old);

            if (field->merge == BY_FIELD)
                overlay(doc, field->inner, merged, value);
            for (size_t i = 0; field->merge == BY_NAME && i < value->count; i++)
                ks_node_put(merged, value->keys[i], value->items[i]);
            for (size_t i = 0; field->merge == APPEND && i < value->count; i++)
                ks_node_add(merged, NULL, value->items[i]);
            value = merged;
        }
        if (value)
            ks_doc_put(doc, map, field->key, value);
    }
}

void ks_schema_overlay(struct ks_doc *doc, struct ks_node *section, const struct ks_node *layer)
{
    overlay(doc, section_fields, section, layer);
}

void ks_schema_extend(struct ks_doc *doc, struct ks_node *base, const struct ks_node *family)
{
    overlay(doc, family_fields, base, family);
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
