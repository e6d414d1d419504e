/* doc.h - YAML and JSON documents, as trees whose nodes know their file and line.
 *
 * A scalar has no type: one that looks like a number or a truth value is one, quoted or not.
 * Errors in a document are EINVAL and begin with "FILE:LINE: ". */
#ifndef KS_DOC_H
#define KS_DOC_H
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "util/error.h"

#define KS_DOC_MAX_BYTES ((size_t)16 << 20)
#define KS_DOC_MAX_DEPTH 64
#define KS_DOC_MAX_NODES 2000000 /* with each alias counted as all that it stands for */

enum ks_node_kind { KS_NODE_NULL, KS_NODE_SCALAR, KS_NODE_LIST, KS_NODE_MAP };

/* Nodes may be shared, within a tree and between trees, but form no cycle. */
struct ks_node {
    enum ks_node_kind kind;
    int line; /* from 1 */
    const char *file;
    const char *text;             /* "" unless a scalar */
    size_t count;                 /* of a list's or a map's items */
    const struct ks_node **items; /* a map's values, too */
    const struct ks_node **keys;  /* a map's, all scalars and distinct */
};

/* Owns any number of nodes. */
struct ks_doc;

struct ks_doc *ks_doc_create(void);
void ks_doc_destroy(struct ks_doc *doc);
typedef struct ks_doc ks_doc;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_doc, ks_doc_destroy)

/* Have `memory` freed with g_free when `doc` is destroyed. Returns it. */
void *ks_doc_keep(struct ks_doc *doc, void *memory);

/* The root of a document, which is a null node if the text is empty. Aliases and `<<` are resolved.
 * An unquoted `f(a, b)` inside [...] or {...} is one scalar, where YAML would cut it in two. */
const struct ks_node *ks_doc_parse(struct ks_doc *doc, const char *file, const char *text,
                                   size_t size, struct ks_error *err);
/* Likewise. A file that cannot be read fails as in ks_file_read, with no place. */
const struct ks_node *ks_doc_read(struct ks_doc *doc, const char *path, struct ks_error *err);

/* New nodes, with the file and line of `at`. */
struct ks_node *ks_doc_node(struct ks_doc *doc, const struct ks_node *at, enum ks_node_kind kind);
struct ks_node *ks_doc_scalar(struct ks_doc *doc, const struct ks_node *at, const char *text);
/* A list or map with the same items as `node`. */
struct ks_node *ks_doc_copy(struct ks_doc *doc, const struct ks_node *node);
/* Likewise, less the item at `position`, which may be -1 for none. */
struct ks_node *ks_doc_without(struct ks_doc *doc, const struct ks_node *node, int position);
/* A list of just `item`, in its place. */
struct ks_node *ks_doc_single(struct ks_doc *doc, const struct ks_node *item);
/* A list of scalars. `words` ends with NULL. */
struct ks_node *ks_doc_words(struct ks_doc *doc, const struct ks_node *at,
                             const char *const *words);

/* Add an item at the end. `key` is NULL for a list, and must be new to a map. */
void ks_node_add(struct ks_node *parent, const struct ks_node *key, const struct ks_node *item);
/* Replace the value of that key, or add it. It takes time in proportion to the map's size. */
void ks_node_put(struct ks_node *map, const struct ks_node *key, const struct ks_node *value);
/* The same, for a key that has no node yet. */
void ks_doc_put(struct ks_doc *doc, struct ks_node *map, const char *key,
                const struct ks_node *value);

/* The value of exactly that key, or NULL. `map` may be NULL or no map. */
const struct ks_node *ks_node_get(const struct ks_node *map, const char *key);

/* Likewise, that value's text. */
const char *ks_node_text(const struct ks_node *map, const char *key);

/* Whether exactly that word is among a map's keys or a list's scalars. */
bool ks_node_has(const struct ks_node *node, const char *word);

/* The position of `word` among a map's keys or a list's scalars: of the equal one, or else of the
 * only one that differs just in letter case. Otherwise, also for a NULL node, -1. */
int ks_node_find(const struct ks_node *node, const char *word);

/* As ks_node_get, with the key found in that way. */
const struct ks_node *ks_node_get_any_case(const struct ks_node *map, const char *key);

/* A map's keys or a list's scalars, joined by ", ", for g_free. */
char *ks_node_join(const struct ks_node *node);

/* The number of items; 0 for NULL. */
static inline size_t ks_node_count(const struct ks_node *node)
{
    return node ? node->count : 0;
}

/* Whether the scalar is such a value: 12, -3, 1_000, 0x10; those and 0.5, 1e6; true, False. */
bool ks_node_integer(const struct ks_node *node, int64_t *integer);
bool ks_node_real(const struct ks_node *node, double *real);
bool ks_node_bool(const struct ks_node *node, bool *truth);

/* Append the tree as JSON with no white space. Reading that back gives the same scalars. */
void ks_node_append_json(GString *json, const struct ks_node *node);

/* Set an EINVAL error that begins with the node's place. Returns -1. */
#define ks_node_fail(node, err, ...) (ks_node_error(node, err, __VA_ARGS__), -1)
void ks_node_error(const struct ks_node *node, struct ks_error *err, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Set the error "unknown WHAT 'WORD'" at `at`, with the nearest of the `known` words (a map's keys
 * or a list's scalars) or else all of them. Returns -1. */
#define ks_node_fail_unknown(...) (ks_node_error_unknown(__VA_ARGS__), -1)
void ks_node_error_unknown(const struct ks_node *at, const char *what, const char *word,
                           const struct ks_node *known, struct ks_error *err);
#endif
