#include "generator/includes.h"

#include <string.h>

#include "util/file.h"

#define MAX_HEADER_BYTES ((size_t)256 << 20)

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '\t'))
        at++;
    return at;
}

static bool skip_word(const char **at, const char *end, const char *word)
{
    size_t length = strlen(word);
    bool is_there = (size_t)(end - *at) >= length && memcmp(*at, word, length) == 0;

    *at += is_there ? length : 0;
    return is_there;
}

/* The name in the directive that follows a '#', or NULL. */
static char *included_name(const char *at, const char *end)
{
    at = skip_blanks(at, end);
    if (!skip_word(&at, end, "include"))
        return NULL;
    skip_word(&at, end, "_next");
    at = skip_blanks(at, end);
    if (at == end || (*at != '"' && *at != '<'))
        return NULL;

    char closer = *at++ == '"' ? '"' : '>';
    for (const char *stop = at; stop < end && *stop != '\n' && *stop != '#'; stop++)
        if (*stop == closer)
            return stop > at && *at != '/' ? g_strndup(at, (size_t)(stop - at)) : NULL;
    return NULL;
}

GPtrArray *ks_includes_scan(struct ks_bytes source)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

    if (source.size == 0)
        return names;
    for (const char *at = source.data, *end = at + source.size;
         (at = memchr(at, '#', (size_t)(end - at)));) {
        char *name = included_name(++at, end);

        if (name)
            g_ptr_array_add(names, name);
    }
    return names;
}

struct search {
    GPtrArray *folders;
    GHashTable *tried; /* paths, whether or not a file is there */
    GPtrArray *found;
};

static void try_folder(struct search *search, const char *folder, const char *name)
{
    char *path = g_build_filename(folder, name, NULL);

    if (g_hash_table_add(search->tried, g_canonicalize_filename(path, NULL)) &&
        g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_ptr_array_add(search->found, path);
    else
        g_free(path);
}

/* Every match counts, not just the first: #include_next reaches the others. */
static void follow(struct search *search, struct ks_bytes source, const char *own_folder)
{
    g_autoptr(GPtrArray) names = ks_includes_scan(source);

    for (size_t i = 0; i < names->len; i++) {
        if (own_folder)
            try_folder(search, own_folder, names->pdata[i]);
        for (size_t j = 0; j < search->folders->len; j++)
            try_folder(search, search->folders->pdata[j], names->pdata[i]);
    }
}

int ks_includes_hash_outside(const struct ks_spec *spec, const char *const *include,
                             struct ks_hash *hash, struct ks_error *err)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    struct search search = {folders, tried, found};
    struct ks_hasher hasher;

    *hash = (struct ks_hash){""};
    for (; *include; include++) {
        if (!g_path_is_absolute(*include))
            continue;
        if (!g_file_test(*include, G_FILE_TEST_IS_DIR))
            return ks_fail(err, EINVAL, "the include folder %s does not exist on %s", *include,
                           g_get_host_name());
        g_ptr_array_add(folders, (void *)*include);
    }
    if (folders->len == 0)
        return 0;
    for (size_t i = 0; i < spec->file_count; i++)
        follow(&search, spec->files[i].content, NULL);
    ks_hasher_init(&hasher);
    for (size_t i = 0; i < found->len; i++) {
        const char *path = found->pdata[i];
        g_autofree char *folder = g_path_get_dirname(path);
        size_t size;
        g_autofree char *text = ks_file_read(path, MAX_HEADER_BYTES, &size, err);

        if (!text)
            return -1;
        ks_hasher_add_text(&hasher, path);
        ks_hasher_add(&hasher, text, size);
        follow(&search, (struct ks_bytes){text, size}, folder);
    }
    *hash = ks_hasher_finish(&hasher);
    return 0;
}
