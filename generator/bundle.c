#include "generator/bundle.h"

#include <stdlib.h>
#include <string.h>

#include "generator/includes.h"
#include "generator/origin.h"

/* Where the user's files go in a bundle that also has built-in ones. */
#define USER_FOLDER "campaign/"

struct member {
    const char *path; /* as it is read, so that ".." after a link means what it does to cc */
    const struct ks_node *at; /* the key that led to it */
    struct ks_bytes content;
};

struct bundle {
    struct ks_doc *doc;
    GArray *members;
    GHashTable *seen;   /* the members' canonical paths */
    GPtrArray *folders; /* the relative include folders */
    GPtrArray *names;   /* scalars that hold a path until the root is known */
    char *roots[2];     /* by ks_origin_is_built_in; canonical, and ended by "/" */
    const struct ks_node *texts;
    size_t size;
    struct ks_error *err;
};

static char *canonical_folder(const char *path)
{
    g_autofree char *canonical = ks_origin_canonical(path);

    return g_strconcat(canonical, strcmp(canonical, "/") == 0 ? "" : "/", NULL);
}

static void widen_root(struct bundle *bundle, const char *folder)
{
    char **root = &bundle->roots[ks_origin_is_built_in(folder)];
    char *canonical = ks_doc_keep(bundle->doc, canonical_folder(folder));
    size_t common = 0;

    if (!*root)
        *root = canonical;
    for (size_t i = 0; (*root)[i] && (*root)[i] == canonical[i]; i++)
        if (canonical[i] == '/')
            common = i + 1;
    (*root)[common] = '\0';
}

static const char *path_in_bundle(struct bundle *bundle, const char *path)
{
    bool is_built_in = ks_origin_is_built_in(path);
    const char *root = bundle->roots[is_built_in];
    g_autofree char *canonical = canonical_folder(path);

    g_assert(root && g_str_has_prefix(canonical, root));

    char *inside = g_strconcat(!is_built_in && bundle->roots[true] ? USER_FOLDER : "",
                               canonical + strlen(root), NULL);

    ks_doc_keep(bundle->doc, inside);
    if (!*inside)
        return ".";
    inside[strlen(inside) - 1] = '\0';
    return inside;
}

/* The content that the family itself gives for a path, or NULL. */
static const char *find_text(const struct bundle *bundle, const char *path)
{
    for (size_t i = 0; i < ks_node_count(bundle->texts); i++) {
        g_autofree char *own = ks_origin_path(bundle->texts->keys[i]);
        g_autofree char *a = ks_origin_canonical(own), *b = ks_origin_canonical(path);

        if (strcmp(a, b) == 0)
            return bundle->texts->items[i]->text;
    }
    return NULL;
}

static int add_member(struct bundle *bundle, const char *path, const struct ks_node *at)
{
    struct member member = {.at = at};
    g_autofree char *folder = g_path_get_dirname(path);

    if (!g_hash_table_add(bundle->seen, ks_origin_canonical(path)))
        return 0;

    const char *text = find_text(bundle, path);
    if (text)
        member.content = (struct ks_bytes){text, strlen(text)};
    else if (ks_origin_read(bundle->doc, path, at, &member.content, bundle->err) < 0)
        return -1;
    bundle->size += member.content.size;
    if (bundle->members->len == KS_BUNDLE_MAX_FILES || bundle->size > KS_BUNDLE_MAX_BYTES)
        return ks_node_fail(at, bundle->err,
                            "the sources and headers pass the limit of %d files or %zu MiB; name "
                            "a large library's include folder by its absolute path",
                            KS_BUNDLE_MAX_FILES, KS_BUNDLE_MAX_BYTES >> 20);
    member.path = ks_doc_keep(bundle->doc, g_strdup(path));
    g_array_append_val(bundle->members, member);
    widen_root(bundle, folder);
    return 0;
}

static int try_include(struct bundle *bundle, const char *folder, const char *name,
                       const struct ks_node *at)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);

    if (!ks_origin_is_file(path) && !find_text(bundle, path))
        return 0;
    /* "../own/x.h" comes back, but only if the bundle has the folder that it passes through. */
    for (const char *up = name; (up = strstr(up, "../")); up += 3) {
        g_autofree char *passed = g_strdup_printf("%s/%.*s..", folder, (int)(up - name), name);

        widen_root(bundle, passed);
    }
    return add_member(bundle, path, at);
}

/* Every match counts, since back ends may search different folders. */
static int add_includes(struct bundle *bundle, struct member member)
{
    g_autoptr(GPtrArray) names = ks_includes_scan(member.content);
    g_autofree char *own_folder = g_path_get_dirname(member.path);

    for (size_t i = 0; i < names->len; i++)
        for (size_t j = 0; j <= bundle->folders->len; j++)
            if (try_include(bundle, j ? bundle->folders->pdata[j - 1] : own_folder, names->pdata[i],
                            member.at) < 0)
                return -1;
    return 0;
}

static struct ks_node *pending_name(struct bundle *bundle, const struct ks_node *name)
{
    g_autofree char *path = ks_origin_path(name);
    struct ks_node *pending = ks_doc_scalar(bundle->doc, name, path);

    g_ptr_array_add(bundle->names, pending);
    return pending;
}

static const struct ks_node *take_file(struct bundle *bundle, const struct ks_node *name)
{
    const struct ks_node *pending = pending_name(bundle, name);

    return add_member(bundle, pending->text, name) < 0 ? NULL : pending;
}

static const struct ks_node *take_folder(struct bundle *bundle, const struct ks_node *name)
{
    if (g_path_is_absolute(name->text))
        return name;

    const struct ks_node *pending = pending_name(bundle, name);
    if (!ks_origin_is_folder(pending->text)) {
        ks_node_error(name, bundle->err, "there is no folder %s", pending->text);
        return NULL;
    }
    if (!g_ptr_array_find_with_equal_func(bundle->folders, pending->text, g_str_equal, NULL))
        g_ptr_array_add(bundle->folders, (void *)pending->text);
    widen_root(bundle, pending->text);
    return pending;
}

static const struct ks_node *take_compiler(struct bundle *bundle, const struct ks_node *name)
{
    if (!strchr(name->text, '/'))
        return name;

    g_autofree char *path = ks_origin_path(name);
    g_autofree char *absolute = ks_origin_canonical(path);
    return ks_doc_scalar(bundle->doc, name, absolute);
}

/* Replace the value under `key`, or each of its list's, with what `take` makes of it. */
static int take_key(struct bundle *bundle, struct ks_node *map, const char *key,
                    const struct ks_node *(*take)(struct bundle *, const struct ks_node *))
{
    const struct ks_node *value = ks_node_get(map, key);

    if (!value)
        return 0;
    if (value->kind == KS_NODE_LIST) {
        struct ks_node *list = ks_doc_copy(bundle->doc, value);

        for (size_t i = 0; i < list->count; i++)
            if (!(list->items[i] = take(bundle, list->items[i])))
                return -1;
        value = list;
    } else if (!(value = take(bundle, value))) {
        return -1;
    }
    ks_doc_put(bundle->doc, map, key, value);
    return 0;
}

/* A map with the file under `key` taken; anything else as it is. */
static const struct ks_node *take_within(struct bundle *bundle, const struct ks_node *map,
                                         const char *key)
{
    if (!ks_node_get(map, key))
        return map;

    struct ks_node *copy = ks_doc_copy(bundle->doc, map);
    return take_key(bundle, copy, key, take_file) < 0 ? NULL : copy;
}

static const struct ks_node *take_reference(struct bundle *bundle, const struct ks_node *reference)
{
    return take_within(bundle, reference, "source");
}

static const struct ks_node *take_data(struct bundle *bundle, const struct ks_node *values)
{
    return take_within(bundle, values, "file");
}

static const struct ks_node *take_argument(struct bundle *bundle, const struct ks_node *argument)
{
    struct ks_node *copy = ks_doc_copy(bundle->doc, argument);

    if (take_key(bundle, copy, "fill", take_data) < 0 ||
        take_key(bundle, copy, "expected", take_data) < 0)
        return NULL;
    return copy;
}

static int take_section(struct bundle *bundle, struct ks_node *section);

static const struct ks_node *take_baseline(struct bundle *bundle, const struct ks_node *baseline)
{
    struct ks_node *copy = ks_doc_copy(bundle->doc, baseline);

    return take_section(bundle, copy) < 0 ? NULL : copy;
}

static int take_section(struct bundle *bundle, struct ks_node *section)
{
    if (take_key(bundle, section, "source", take_file) < 0 ||
        take_key(bundle, section, "prelude", take_file) < 0 ||
        take_key(bundle, section, "files", take_file) < 0 ||
        take_key(bundle, section, "include", take_folder) < 0 ||
        take_key(bundle, section, "compiler", take_compiler) < 0 ||
        take_key(bundle, section, "arguments", take_argument) < 0 ||
        take_key(bundle, section, "baselines", take_baseline) < 0)
        return -1;
    return take_key(bundle, section, "reference", take_reference);
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct ks_file *)a)->path, ((const struct ks_file *)b)->path);
}

int ks_bundle_collect(struct ks_doc *doc, struct ks_node *const sections[KS_BACKEND_COUNT],
                      const struct ks_node *texts, struct ks_spec *spec, struct ks_error *err)
{
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(struct member));
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    struct bundle bundle = {doc, members, seen, folders, names, .texts = texts, .err = err};

    for (int backend = 0; backend < KS_BACKEND_COUNT; backend++)
        if (sections[backend] && take_section(&bundle, sections[backend]) < 0)
            return -1;
    for (size_t i = 0; i < members->len; i++)
        if (add_includes(&bundle, g_array_index(members, struct member, i)) < 0)
            return -1;

    for (size_t i = 0; i < names->len; i++) {
        struct ks_node *name = names->pdata[i];

        name->text = path_in_bundle(&bundle, name->text);
    }

    struct ks_file *files = ks_doc_keep(doc, g_new(struct ks_file, members->len));
    for (size_t i = 0; i < members->len; i++) {
        const struct member *member = &g_array_index(members, struct member, i);

        files[i] = (struct ks_file){path_in_bundle(&bundle, member->path), member->content};
    }
    qsort(files, members->len, sizeof *files, by_path);
    spec->files = files;
    spec->file_count = members->len;
    return 0;
}
