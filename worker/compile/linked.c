#include "worker/compile/linked.h"

#include <glib.h>
#include <string.h>

/* A linker's flags also come inside the compiler's, as in -Wl,-L/lib or -Xlinker=/lib/a.o. */
static char **split_words(const char *const *flags)
{
    g_autofree char *joined = g_strjoinv(",", (char **)flags);

    return g_regex_split_simple(",|(?<=-Xlinker)=", joined, G_REGEX_RAW, 0);
}

/* What follows `flag` in this word, or else the next word; NULL if this is another word. */
static const char *value_of(const char *flag, char *const *word)
{
    if (!g_str_has_prefix(*word, flag))
        return NULL;
    return (*word)[strlen(flag)] ? *word + strlen(flag) : word[1];
}

static void add_library(GPtrArray *paths, char *const *words, const char *name)
{
    for (char *const *word = words; *word; word++) {
        const char *folder = value_of("-L", word);

        if (!folder)
            continue;
        if (*name == ':') {
            g_ptr_array_add(paths, g_build_filename(folder, name + 1, NULL));
        } else {
            g_ptr_array_add(paths, g_strdup_printf("%s/lib%s.so", folder, name));
            g_ptr_array_add(paths, g_strdup_printf("%s/lib%s.a", folder, name));
        }
    }
}

struct ks_hash ks_linked_hash(const char *const *flags)
{
    g_auto(GStrv) words = split_words(flags);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    struct ks_hasher hasher;
    bool has_any = false;

    for (char *const *word = words; *word; word++) {
        const char *library = value_of("-l", word);

        if (library)
            add_library(paths, words, library);
        else if (g_regex_match_simple("\\.(o|a|so[.\\d]*)$", *word, G_REGEX_RAW, 0))
            g_ptr_array_add(paths, g_strdup(*word));
    }
    ks_hasher_init(&hasher);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autoptr(GMappedFile) file =
            g_path_is_absolute(path) ? g_mapped_file_new(path, FALSE, NULL) : NULL;

        if (file)
            ks_hasher_add(&hasher, g_mapped_file_get_contents(file),
                          g_mapped_file_get_length(file));
        has_any = has_any || file;
    }
    return has_any ? ks_hasher_finish(&hasher) : (struct ks_hash){""};
}
