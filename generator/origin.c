#include "generator/origin.h"

#include <string.h>

#include "util/embedded.h"
#include "util/file.h"

#define BUILT_IN "<built-in>/"
#define FAMILY_FILE "/family.yaml"

char *ks_origin_path(const struct ks_node *name)
{
    g_autofree char *folder = g_path_get_dirname(name->file);

    if (g_path_is_absolute(name->text) || strcmp(folder, ".") == 0)
        return g_strdup(name->text);
    return g_build_filename(folder, name->text, NULL);
}

bool ks_origin_is_built_in(const char *path)
{
    return g_str_has_prefix(path, BUILT_IN);
}

char *ks_origin_canonical(const char *path)
{
    return g_canonicalize_filename(path, ks_origin_is_built_in(path) ? "/" : NULL);
}

static const char *find_built_in(const char *path)
{
    g_autofree char *canonical = ks_origin_canonical(path);

    if (!ks_origin_is_built_in(canonical + 1))
        return NULL;
    return ks_embedded_find(canonical + strlen("/" BUILT_IN));
}

bool ks_origin_is_file(const char *path)
{
    return ks_origin_is_built_in(path) ? find_built_in(path) != NULL
                                       : g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

bool ks_origin_is_folder(const char *path)
{
    return ks_origin_is_built_in(path) ? !find_built_in(path)
                                       : g_file_test(path, G_FILE_TEST_IS_DIR);
}

int ks_origin_read(struct ks_doc *doc, const char *path, const struct ks_node *at,
                   struct ks_bytes *content, struct ks_error *err)
{
    struct ks_error cause;

    if (!ks_origin_is_file(path))
        return ks_node_fail(at, err, "cannot read %s: %s", path,
                            g_file_test(path, G_FILE_TEST_EXISTS) ? "it is not a regular file"
                                                                  : "there is no such file");
    if (ks_origin_is_built_in(path)) {
        content->data = find_built_in(path);
        content->size = strlen(content->data);
        return 0;
    }
    content->data = ks_doc_keep(doc, ks_file_read(path, KS_DOC_MAX_BYTES, &content->size, &cause));
    return content->data ? 0 : ks_node_fail(at, err, "%s", cause.text);
}

const struct ks_node *ks_origin_document(struct ks_doc *doc, const char *path,
                                         const struct ks_node *at, struct ks_error *err)
{
    struct ks_bytes text;

    if (ks_origin_read(doc, path, at, &text, err) < 0)
        return NULL;
    return ks_doc_parse(doc, path, text.data, text.size, err);
}

const struct ks_node *ks_origin_built_in(struct ks_doc *doc, const char *path, struct ks_error *err)
{
    const char *text = ks_embedded_find(path);

    g_assert(text);
    return ks_doc_parse(doc, ks_doc_keep(doc, g_strconcat(BUILT_IN, path, NULL)), text,
                        strlen(text), err);
}

static const struct ks_node *built_in_families(struct ks_doc *doc, const struct ks_node *at)
{
    struct ks_node *names = ks_doc_node(doc, at, KS_NODE_LIST);

    for (const struct ks_embedded *file = ks_embedded_files; file->path; file++) {
        size_t length = strcspn(file->path, "/");

        if (strcmp(file->path + length, FAMILY_FILE) == 0)
            ks_node_add(names, NULL,
                        ks_doc_scalar(doc, at, ks_doc_keep(doc, g_strndup(file->path, length))));
    }
    return names;
}

const struct ks_node *ks_origin_family(struct ks_doc *doc, const struct ks_node *name,
                                       struct ks_error *err)
{
    const struct ks_node *families = built_in_families(doc, name);
    g_autofree char *word = g_strstrip(g_strdup(name->text));
    int position = ks_node_find(families, word);
    char *path = ks_doc_keep(
        doc, position < 0 ? ks_origin_path(name)
                          : g_strconcat(BUILT_IN, families->items[position]->text, NULL));

    if (ks_origin_is_folder(path)) {
        path = ks_doc_keep(doc, g_build_filename(path, FAMILY_FILE, NULL));
    } else if (!strpbrk(name->text, "./") && !ks_origin_is_file(path)) {
        ks_node_error_unknown(name, "built-in family", name->text, families, err);
        return NULL;
    }
    return ks_origin_document(doc, path, name, err);
}
