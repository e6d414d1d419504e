#include "util/doc.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "util/spelling.h"

struct ks_doc {
    GPtrArray *nodes, *memory;
    GStringChunk *texts;
};

static void free_node(void *data)
{
    struct ks_node *node = data;

    g_free(node->items);
    g_free(node->keys);
    g_free(node);
}

struct ks_doc *ks_doc_create(void)
{
    struct ks_doc *doc = g_new(struct ks_doc, 1);

    doc->nodes = g_ptr_array_new_with_free_func(free_node);
    doc->memory = g_ptr_array_new_with_free_func(g_free);
    doc->texts = g_string_chunk_new(1024);
    return doc;
}

void ks_doc_destroy(struct ks_doc *doc)
{
    if (!doc)
        return;
    g_ptr_array_unref(doc->nodes);
    g_ptr_array_unref(doc->memory);
    g_string_chunk_free(doc->texts);
    g_free(doc);
}

void *ks_doc_keep(struct ks_doc *doc, void *memory)
{
    g_ptr_array_add(doc->memory, memory);
    return memory;
}

struct ks_node *ks_doc_node(struct ks_doc *doc, const struct ks_node *at, enum ks_node_kind kind)
{
    struct ks_node *node = g_new(struct ks_node, 1);

    *node = (struct ks_node){.kind = kind, .line = at->line, .file = at->file, .text = ""};
    g_ptr_array_add(doc->nodes, node);
    return node;
}

struct ks_node *ks_doc_scalar(struct ks_doc *doc, const struct ks_node *at, const char *text)
{
    struct ks_node *node = ks_doc_node(doc, at, KS_NODE_SCALAR);

    node->text = g_string_chunk_insert(doc->texts, text);
    return node;
}

struct ks_node *ks_doc_without(struct ks_doc *doc, const struct ks_node *node, int position)
{
    struct ks_node *copy = ks_doc_node(doc, node, node->kind);

    for (size_t i = 0; i < node->count; i++)
        if ((int)i != position)
            ks_node_add(copy, node->keys ? node->keys[i] : NULL, node->items[i]);
    return copy;
}

struct ks_node *ks_doc_copy(struct ks_doc *doc, const struct ks_node *node)
{
    return ks_doc_without(doc, node, -1);
}

struct ks_node *ks_doc_single(struct ks_doc *doc, const struct ks_node *item)
{
    struct ks_node *list = ks_doc_node(doc, item, KS_NODE_LIST);

    ks_node_add(list, NULL, item);
    return list;
}

struct ks_node *ks_doc_words(struct ks_doc *doc, const struct ks_node *at, const char *const *words)
{
    struct ks_node *list = ks_doc_node(doc, at, KS_NODE_LIST);

    for (; *words; words++)
        ks_node_add(list, NULL, ks_doc_scalar(doc, at, *words));
    return list;
}

void ks_node_add(struct ks_node *parent, const struct ks_node *key, const struct ks_node *item)
{
    size_t count = parent->count++;

    /* The arrays are full whenever the count is a power of two. */
    if ((count & (count - 1)) == 0) {
        parent->items = g_renew(const struct ks_node *, parent->items, MAX(2 * count, 1));
        if (key)
            parent->keys = g_renew(const struct ks_node *, parent->keys, MAX(2 * count, 1));
    }
    parent->items[count] = item;
    if (key)
        parent->keys[count] = key;
}

static int find_key(const struct ks_node *map, const char *key)
{
    for (size_t i = 0; map && map->keys && i < map->count; i++)
        if (strcmp(map->keys[i]->text, key) == 0)
            return (int)i;
    return -1;
}

void ks_node_put(struct ks_node *map, const struct ks_node *key, const struct ks_node *value)
{
    int position = find_key(map, key->text);

    if (position < 0)
        ks_node_add(map, key, value);
    else
        map->items[position] = value;
}

void ks_doc_put(struct ks_doc *doc, struct ks_node *map, const char *key,
                const struct ks_node *value)
{
    ks_node_put(map, ks_doc_scalar(doc, value, key), value);
}

const struct ks_node *ks_node_get(const struct ks_node *map, const char *key)
{
    int position = find_key(map, key);

    return position < 0 ? NULL : map->items[position];
}

const char *ks_node_text(const struct ks_node *map, const char *key)
{
    const struct ks_node *value = ks_node_get(map, key);

    return value ? value->text : NULL;
}

static const char *word_at(const struct ks_node *node, size_t position)
{
    return (node->keys ? node->keys : node->items)[position]->text;
}

int ks_node_find(const struct ks_node *node, const char *word)
{
    int found = -1, similar = 0;

    for (size_t i = 0; i < ks_node_count(node); i++) {
        if (strcmp(word_at(node, i), word) == 0)
            return (int)i;
        if (g_ascii_strcasecmp(word_at(node, i), word) == 0) {
            found = (int)i;
            similar++;
        }
    }
    return similar == 1 ? found : -1;
}

bool ks_node_has(const struct ks_node *node, const char *word)
{
    int position = ks_node_find(node, word);

    return position >= 0 && g_str_equal(word_at(node, (size_t)position), word);
}

const struct ks_node *ks_node_get_any_case(const struct ks_node *map, const char *key)
{
    int position = map && map->keys ? ks_node_find(map, key) : -1;

    return position < 0 ? NULL : map->items[position];
}

char *ks_node_join(const struct ks_node *node)
{
    GString *text = g_string_new(NULL);

    for (size_t i = 0; i < ks_node_count(node); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", word_at(node, i));
    return g_string_free(text, FALSE);
}

#define MAX_NUMBER_LENGTH 80

/* Copy what may be a number, less its outer spaces and the underscores between its digits. */
static bool copy_number(const char *text, char digits[MAX_NUMBER_LENGTH])
{
    size_t length = 0;

    for (const char *at = text; *at; at++) {
        if (*at == '_' && at > text && g_ascii_isxdigit(at[-1]) && g_ascii_isxdigit(at[1]))
            continue;
        if (length == MAX_NUMBER_LENGTH - 1)
            return false;
        digits[length++] = *at;
    }
    digits[length] = '\0';
    return *g_strstrip(digits);
}

bool ks_node_integer(const struct ks_node *node, int64_t *integer)
{
    char digits[MAX_NUMBER_LENGTH], *end;

    if (!copy_number(node->text, digits))
        return false;
    errno = 0;
    *integer = g_ascii_strtoll(digits, &end, strpbrk(digits, "xX") ? 16 : 10);
    return !*end && !errno;
}

bool ks_node_real(const struct ks_node *node, double *real)
{
    char digits[MAX_NUMBER_LENGTH], *end;

    if (!copy_number(node->text, digits))
        return false;
    *real = g_ascii_strtod(digits, &end);
    return !*end && isfinite(*real);
}

bool ks_node_bool(const struct ks_node *node, bool *truth)
{
    *truth = g_ascii_strcasecmp(node->text, "true") == 0;
    return *truth || g_ascii_strcasecmp(node->text, "false") == 0;
}

void ks_node_error(const struct ks_node *node, struct ks_error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *cause = g_strdup_vprintf(format, args);
    va_end(args);
    ks_error_set(err, EINVAL, "%s:%d: %s", node->file, node->line, cause);
}

void ks_node_error_unknown(const struct ks_node *at, const char *what, const char *word,
                           const struct ks_node *known, struct ks_error *err)
{
    g_autoptr(GString) hint = g_string_new(ks_node_count(known) ? "known: " : "there are none");
    struct ks_spelling spelling = {word};

    for (size_t i = 0; i < ks_node_count(known); i++) {
        ks_spelling_offer(&spelling, word_at(known, i));
        g_string_append_printf(hint, "%s%s", i ? ", " : "", word_at(known, i));
    }
    if (spelling.nearest)
        g_string_printf(hint, "did you mean '%s'?", spelling.nearest);
    ks_node_error(at, err, "unknown %s '%.200s'; %s", what, word, hint->str);
}
