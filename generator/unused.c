#include "generator/unused.h"

#include <string.h>

static bool is_in_word(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

static bool has_word(const char *text, size_t size, const char *word)
{
    size_t length = strlen(word);

    for (const char *at = text, *end = text + size;
         size && (at = memmem(at, (size_t)(end - at), word, length)); at++)
        if ((at == text || !is_in_word(at[-1])) && (at + length == end || !is_in_word(at[length])))
            return true;
    return false;
}

/* Keys do not count, since the parameter's own is one. */
static bool has_value_with(const struct ks_node *node, const char *word)
{
    for (size_t i = 0; i < node->count; i++)
        if (has_value_with(node->items[i], word))
            return true;
    return has_word(node->text, strlen(node->text), word);
}

static bool is_mentioned(const struct ks_sweep *sweep, const char *name)
{
    const struct ks_spec *spec = &sweep->spec;

    if (has_value_with(sweep->definition, name))
        return true;
    for (const struct ks_file *file = spec->files; file < spec->files + spec->file_count; file++)
        if (has_word(file->content.data, file->content.size, name))
            return true;
    return false;
}

void ks_note_unused(struct ks_doc *doc, const struct ks_sweep *sweep,
                    struct ks_family *const families[KS_BACKEND_COUNT], GPtrArray *notes)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

    for (int backend = 0; backend < KS_BACKEND_COUNT; backend++) {
        size_t count = 0;
        const struct ks_parameter *parameters =
            families[backend] ? ks_space_parameters(ks_family_space(families[backend]), &count)
                              : NULL;

        for (size_t i = 0; i < count; i++) {
            const char *name = parameters[i].name;

            if (parameters[i].count < 2 || !g_hash_table_add(seen, (void *)name) ||
                is_mentioned(sweep, name))
                continue;
            char *note = g_strdup_printf(
                "%s: no source or expression mentions the parameter '%s', so its values may all "
                "give the same kernel; check its spelling and letter case",
                sweep->place, name);
            g_ptr_array_add(notes, ks_doc_keep(doc, note));
        }
    }
}
