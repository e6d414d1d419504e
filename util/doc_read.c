/* doc_read.c - libyaml's events to a tree. Its own loader has no limits and allows cycles. */
#include "util/doc.h"

#include <string.h>
#include <yaml.h>

#include "util/bom.h"
#include "util/file.h"

#define QUOTE_HINT "in [...] or {...}, quote a value that holds a comma, colon or bracket"

struct anchor {
    const struct ks_node *node;
    size_t weight; /* its nodes */
    int height;
};

struct reader {
    struct ks_doc *doc;
    const char *text;
    size_t size;
    yaml_parser_t parser;
    yaml_event_t event;  /* the next to be used */
    struct ks_node here; /* its place */
    size_t gap, end;     /* the characters before it, and where it ends */
    GHashTable *anchors; /* name to struct anchor, once the node is complete */
    size_t weight;
    int depth, deepest, flow_depth;
    struct ks_error *err;
};

static int fail_encoding(struct reader *reader)
{
    reader->here.line = 1;
    for (size_t i = 0; i < reader->parser.problem_offset; i++)
        reader->here.line += reader->text[i] == '\n';
    return ks_node_fail(&reader->here, reader->err, "%s; the file must be text in UTF-8",
                        reader->parser.problem);
}

/* What, on the line of a syntax error or the one before, is most likely its cause; or NULL. */
static const char *likely_cause(const struct reader *reader)
{
    static const struct {
        const char *pattern, *cause;
    } signs[] = {
        {"^ *\t", "indent with spaces, not tabs"},
        {"\xc2\xa0", "a no-break space stands on or before this line; type a plain one"},
        {"^```", "remove the ``` lines"},
        {"^\\s*/[/*]", "comments start with #"},
    };
    const char *start = reader->text, *stop = start, *end = start + reader->size;

    for (int line = 1; line <= reader->here.line && stop < end; line++) {
        const char *newline = memchr(stop, '\n', (size_t)(end - stop));

        start = line < reader->here.line ? stop : start;
        stop = newline ? newline + 1 : end;
    }

    /* A comment at the top is taken for a value, and the error comes later. */
    if (reader->size > 1 && reader->text[0] == '/' && strchr("/*", reader->text[1]))
        start = reader->text;

    g_autofree char *lines = g_strndup(start, (size_t)(stop - start));
    /* Tabs may indent inside [...] and {...}. */
    for (size_t i = reader->flow_depth > 0; i < G_N_ELEMENTS(signs); i++)
        if (g_regex_match_simple(signs[i].pattern, lines, G_REGEX_RAW | G_REGEX_MULTILINE, 0))
            return signs[i].cause;
    return reader->flow_depth ? QUOTE_HINT : NULL;
}

static int fail_syntax(struct reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    g_autoptr(GString) text = g_string_new(parser->problem);

    if (parser->error == YAML_READER_ERROR)
        return fail_encoding(reader);
    reader->here.line = (int)parser->problem_mark.line + 1;
    if (parser->context && parser->context_mark.line != parser->problem_mark.line)
        g_string_append_printf(text, " %s that starts on line %zu", parser->context,
                               parser->context_mark.line + 1);

    const char *cause = likely_cause(reader);
    if (cause)
        g_string_append_printf(text, "; %s", cause);
    return ks_node_fail(&reader->here, reader->err, "not valid YAML or JSON: %s", text->str);
}

static int advance(struct reader *reader)
{
    yaml_event_delete(&reader->event);
    if (!yaml_parser_parse(&reader->parser, &reader->event))
        return fail_syntax(reader);
    reader->here.line = (int)reader->event.start_mark.line + 1;
    reader->gap = reader->event.start_mark.index - reader->end;
    reader->end = reader->event.end_mark.index;
    return 0;
}

static int spend(struct reader *reader, size_t weight, int height)
{
    reader->weight += weight;
    reader->deepest = MAX(reader->deepest, reader->depth + height);
    if (reader->weight > KS_DOC_MAX_NODES)
        return ks_node_fail(&reader->here, reader->err,
                            "the document has more than %d values, counting those of aliases",
                            KS_DOC_MAX_NODES);
    if (reader->deepest > KS_DOC_MAX_DEPTH)
        return ks_node_fail(&reader->here, reader->err, "the document nests deeper than %d levels",
                            KS_DOC_MAX_DEPTH);
    return 0;
}

/* The text of the next event if it is an unquoted scalar, else NULL. */
static const char *plain_text(const struct reader *reader)
{
    bool is_plain = reader->event.type == YAML_SCALAR_EVENT &&
                    reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;

    return is_plain ? (const char *)reader->event.data.scalar.value : NULL;
}

static int open_parentheses(const char *text)
{
    int open = 0;

    for (; *text; text++)
        open += (*text == '(') - (*text == ')');
    return open;
}

/* Append the pieces that YAML cut off at commas. In a map each is a key with an empty value. */
static int rejoin(struct reader *reader, GString *text)
{
    for (int open = open_parentheses(text->str); open > 0 && plain_text(reader);) {
        const char *piece = plain_text(reader);

        if (*piece)
            g_string_append_printf(text, "%s%s", reader->gap > 1 ? ", " : ",", piece);
        open += open_parentheses(piece);
        if (advance(reader) < 0)
            return -1;
        piece = plain_text(reader);
        if (piece && !*piece && advance(reader) < 0)
            return -1;
    }
    return 0;
}

static const struct ks_node *read_scalar(struct reader *reader)
{
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL", NULL};
    g_autoptr(GString) text = g_string_new((const char *)reader->event.data.scalar.value);
    const struct ks_node at = reader->here;
    bool is_plain = plain_text(reader);

    if (text->len != reader->event.data.scalar.length) {
        ks_node_error(&at, reader->err, "a value holds a NUL character");
        return NULL;
    }
    if (advance(reader) < 0)
        return NULL;
    if (is_plain && reader->flow_depth) {
        if (rejoin(reader, text) < 0)
            return NULL;
        if (open_parentheses(text->str) > 0) {
            ks_node_error(&at, reader->err, "'(' is not closed in '%.200s'; " QUOTE_HINT,
                          text->str);
            return NULL;
        }
    }
    if (is_plain && g_strv_contains(nulls, text->str))
        return ks_doc_node(reader->doc, &at, KS_NODE_NULL);
    return ks_doc_scalar(reader->doc, &at, text->str);
}

static const struct ks_node *read_node(struct reader *reader);

static int read_items(struct reader *reader, struct ks_node *list)
{
    while (reader->event.type != YAML_SEQUENCE_END_EVENT) {
        const struct ks_node *item = read_node(reader);

        if (!item)
            return -1;
        ks_node_add(list, NULL, item);
    }
    return 0;
}

/* Add the entries of `source`, a map or a list of maps, whose keys are not yet `seen`. */
static int merge(struct reader *reader, struct ks_node *map, const struct ks_node *source,
                 GHashTable *seen)
{
    if (source->kind != KS_NODE_MAP && source->kind != KS_NODE_LIST)
        return ks_node_fail(source, reader->err, "'<<' takes a map or a list of maps");
    for (size_t i = 0; i < source->count; i++) {
        if (source->kind == KS_NODE_LIST) {
            if (merge(reader, map, source->items[i], seen) < 0)
                return -1;
        } else if (g_hash_table_add(seen, (void *)source->keys[i]->text)) {
            ks_node_add(map, source->keys[i], source->items[i]);
        }
    }
    return 0;
}

static int read_entries(struct reader *reader, struct ks_node *map)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    struct ks_node *merged = NULL;

    while (reader->event.type != YAML_MAPPING_END_EVENT) {
        bool may_be_rejoined = reader->flow_depth && plain_text(reader);
        const struct ks_node *key = read_node(reader);

        /* In either case `rejoin` has put keys and values out of step. */
        if (key && ((may_be_rejoined && strchr(key->text, ',')) ||
                    reader->event.type == YAML_MAPPING_END_EVENT))
            return ks_node_fail(key, reader->err,
                                "'%.200s' has no key, or no space after its colon", key->text);
        const struct ks_node *value = key ? read_node(reader) : NULL;
        if (!value)
            return -1;
        if (key->kind != KS_NODE_SCALAR)
            return ks_node_fail(key, reader->err, "a key must be a word");
        if (strcmp(key->text, "<<") == 0) {
            merged = merged ? merged : ks_doc_node(reader->doc, key, KS_NODE_LIST);
            ks_node_add(merged, NULL, value);
        } else if (g_hash_table_add(seen, (void *)key->text)) {
            ks_node_add(map, key, value);
        } else {
            return ks_node_fail(key, reader->err,
                                "the key '%.200s' is given twice, first on line %d", key->text,
                                map->keys[ks_node_find(map, key->text)]->line);
        }
    }
    return merged ? merge(reader, map, merged, seen) : 0;
}

static const struct ks_node *read_collection(struct reader *reader)
{
    bool is_map = reader->event.type == YAML_MAPPING_START_EVENT;
    bool is_flow = is_map ? reader->event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
                          : reader->event.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
    struct ks_node *node =
        ks_doc_node(reader->doc, &reader->here, is_map ? KS_NODE_MAP : KS_NODE_LIST);

    reader->depth++;
    reader->flow_depth += is_flow;
    if (advance(reader) < 0 || (is_map ? read_entries : read_items)(reader, node) < 0)
        return NULL;
    reader->depth--;
    reader->flow_depth -= is_flow;
    return advance(reader) < 0 ? NULL : node;
}

static const struct ks_node *read_alias(struct reader *reader)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    const struct anchor *anchor = g_hash_table_lookup(reader->anchors, name);

    if (!anchor) {
        ks_node_error(&reader->here, reader->err,
                      "the alias *%.200s has no anchor that ends before it", name);
        return NULL;
    }
    if (spend(reader, anchor->weight, anchor->height) < 0 || advance(reader) < 0)
        return NULL;
    return anchor->node;
}

static char *anchor_name(const yaml_event_t *event)
{
    return g_strdup((const char *)(event->type == YAML_SCALAR_EVENT ? event->data.scalar.anchor
                                   : event->type == YAML_MAPPING_START_EVENT
                                       ? event->data.mapping_start.anchor
                                       : event->data.sequence_start.anchor));
}

static const struct ks_node *read_node(struct reader *reader)
{
    if (reader->event.type == YAML_ALIAS_EVENT)
        return read_alias(reader);

    g_autofree char *name = anchor_name(&reader->event);
    size_t weight_before = reader->weight;
    int deepest_before = reader->deepest;

    reader->deepest = 0;
    if (spend(reader, 1, 0) < 0)
        return NULL;
    const struct ks_node *node =
        reader->event.type == YAML_SCALAR_EVENT ? read_scalar(reader) : read_collection(reader);
    if (node && name) {
        struct anchor anchor = {node, reader->weight - weight_before,
                                reader->deepest - reader->depth};

        g_hash_table_insert(reader->anchors, g_steal_pointer(&name),
                            g_memdup2(&anchor, sizeof anchor));
    }
    reader->deepest = MAX(reader->deepest, deepest_before);
    return node;
}

/* The one document that is not empty: a stray "---" at either end does no harm. */
static const struct ks_node *read_stream(struct reader *reader)
{
    const struct ks_node *root = ks_doc_node(reader->doc, &reader->here, KS_NODE_NULL);

    while (advance(reader) == 0) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return root;
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        const struct ks_node *node = advance(reader) < 0 ? NULL : read_node(reader);
        if (!node)
            break;
        if (node->kind == KS_NODE_NULL)
            continue;
        if (root->kind != KS_NODE_NULL) {
            ks_node_error(node, reader->err, "a second document starts here; a file holds one");
            break;
        }
        root = node;
    }
    return NULL;
}

static const struct ks_node *parse(struct ks_doc *doc, const char *file, const char *text,
                                   size_t size, struct ks_error *err)
{
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct reader reader = {
        .doc = doc,
        .text = text,
        .size = size,
        .here = {.file = ks_doc_keep(doc, g_strdup(file)), .line = 1},
        .anchors = anchors,
        .err = err,
    };

    if (size > KS_DOC_MAX_BYTES) {
        ks_node_error(&reader.here, err, "the document is larger than the limit of %zu bytes",
                      KS_DOC_MAX_BYTES);
        return NULL;
    }
    if (!yaml_parser_initialize(&reader.parser))
        g_error("out of memory");
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, size);
    const struct ks_node *root = read_stream(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return root;
}

static gboolean append_joined(const GMatchInfo *match, GString *text, void *unused)
{
    g_autofree char *pair = g_match_info_fetch(match, 0);
    guint64 high = g_ascii_strtoull(pair + strlen("\\u"), NULL, 16),
            low = g_ascii_strtoull(pair + strlen("\\ud800\\u"), NULL, 16);

    g_string_append_printf(text, "\\U%08x", (guint)(0x10000 + (high % 1024 << 10) + low % 1024));
    return FALSE;
}

/* JSON escapes a character past U+FFFF as two surrogates, and YAML as one \U. The text is for
 * g_free, and NULL unless this is JSON with such a pair. */
static char *join_surrogates(const char *text, size_t size)
{
    if (!memmem(text, size, "\\ud", 3) && !memmem(text, size, "\\uD", 3))
        return NULL;
    g_autofree char *copy = g_strndup(text, size);
    g_autoptr(GRegex) pair = g_regex_new(
        "\\\\\\\\(*SKIP)(*FAIL)|\\\\u(?i:d[89ab][0-9a-f]{2})\\\\u(?i:d[c-f][0-9a-f]{2})",
        G_REGEX_RAW, 0, NULL);

    if (strlen(copy) != size ||
        !g_regex_match_simple("^\\s*+[[{]", copy + ks_bom_length(copy), G_REGEX_RAW, 0))
        return NULL;
    return g_regex_replace_eval(pair, copy, -1, 0, 0, append_joined, NULL, NULL);
}

const struct ks_node *ks_doc_parse(struct ks_doc *doc, const char *file, const char *text,
                                   size_t size, struct ks_error *err)
{
    g_autofree char *joined = join_surrogates(text, size);

    return joined ? parse(doc, file, joined, strlen(joined), err)
                  : parse(doc, file, text, size, err);
}

const struct ks_node *ks_doc_read(struct ks_doc *doc, const char *path, struct ks_error *err)
{
    size_t size;
    g_autofree char *text = ks_file_read(path, KS_DOC_MAX_BYTES, &size, err);

    return text ? ks_doc_parse(doc, path, text, size, err) : NULL;
}
