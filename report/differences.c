#include "report/differences.h"

#include <cJSON.h>

#include "generator/target.h"
#include "util/hash.h"

#define ABSENT "(none)"
#define HASH_CHARS 8

struct ks_differences {
    GPtrArray *list;
    GHashTable *known;    /* the list's items, by their three texts */
    GHashTable *of_specs; /* an array of those items, by the addresses of two specs */
};

static void destroy_difference(void *item)
{
    struct ks_difference *difference = item;

    g_free(difference->what);
    g_free(difference->before);
    g_free(difference->after);
    g_free(difference);
}

struct ks_differences *ks_differences_create(void)
{
    struct ks_differences differences = {
        g_ptr_array_new_with_free_func(destroy_difference),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref)};

    return g_memdup2(&differences, sizeof differences);
}

void ks_differences_destroy(struct ks_differences *differences)
{
    if (!differences)
        return;
    g_ptr_array_unref(differences->list);
    g_hash_table_unref(differences->known);
    g_hash_table_unref(differences->of_specs);
    g_free(differences);
}

/* Add the list's item for this difference to `found`, if the texts differ. NULL is for none. */
static void note(struct ks_differences *differences, const char *what, const char *before,
                 const char *after, GPtrArray *found)
{
    before = before && *before ? before : ABSENT;
    after = after && *after ? after : ABSENT;
    if (g_str_equal(before, after))
        return;
    char *key = g_strjoin("\n", what, before, after, NULL);
    struct ks_difference *difference = g_hash_table_lookup(differences->known, key);

    if (!difference) {
        difference = g_new(struct ks_difference, 1);
        *difference = (struct ks_difference){g_strdup(what), g_strdup(before), g_strdup(after)};
        g_ptr_array_add(differences->list, difference);
    }
    g_hash_table_insert(differences->known, key, difference);
    g_ptr_array_add(found, difference);
}

/* Short hashes, by path. */
static GHashTable *hash_files(const struct ks_spec *spec)
{
    GHashTable *hashes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);

    for (const struct ks_file *file = spec->files; file < spec->files + spec->file_count; file++)
        g_hash_table_insert(
            hashes, (void *)file->path,
            g_strndup(ks_hash_of(file->content.data, file->content.size).hex, HASH_CHARS));
    return hashes;
}

static void note_files(struct ks_differences *differences, const struct ks_spec *const specs[2],
                       GPtrArray *found)
{
    g_autoptr(GHashTable) before = hash_files(specs[0]);
    g_autoptr(GHashTable) after = hash_files(specs[1]);

    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < specs[side]->file_count; i++) {
            const char *path = specs[side]->files[i].path;
            g_autofree char *what = g_strconcat("source ", path, NULL);

            if (side == 0 || !g_hash_table_contains(before, path))
                note(differences, what, g_hash_table_lookup(before, path),
                     g_hash_table_lookup(after, path), found);
        }
    }
}

static void note_keys(struct ks_differences *differences, const char *path, const cJSON *before,
                      const cJSON *after, GPtrArray *found)
{
    if (!before || !after || !cJSON_IsObject(before) || !cJSON_IsObject(after)) {
        char *texts[] = {cJSON_PrintUnformatted(before), cJSON_PrintUnformatted(after)};
        g_autofree char *what = g_strconcat("key ", path, NULL);

        note(differences, what, texts[0], texts[1], found);
        cJSON_free(texts[0]);
        cJSON_free(texts[1]);
        return;
    }
    for (int side = 0; side < 2; side++) {
        for (const cJSON *item = (side ? after : before)->child; item; item = item->next) {
            const cJSON *was = cJSON_GetObjectItemCaseSensitive(before, item->string);
            g_autofree char *inner = g_strconcat(path, *path ? "." : "", item->string, NULL);

            if (side == 0 || !was)
                note_keys(differences, inner, was,
                          cJSON_GetObjectItemCaseSensitive(after, item->string), found);
        }
    }
}

/* Without the other back ends' sections. */
static cJSON *document_of(const struct ks_spec *spec, const char *backend)
{
    cJSON *document = cJSON_Parse(spec->document);

    for (int other = 0; other < KS_BACKEND_COUNT; other++)
        if (other != ks_backend_find(backend))
            cJSON_DeleteItemFromObjectCaseSensitive(document, ks_backend_name(other));
    return document;
}

static GPtrArray *between_specs(struct ks_differences *differences, const char *backend,
                                const struct ks_spec *const specs[2])
{
    g_autofree char *key = g_strdup_printf("%s %p %p", backend, specs[0], specs[1]);
    GPtrArray *found = g_hash_table_lookup(differences->of_specs, key);

    if (found)
        return found;
    cJSON *documents[] = {document_of(specs[0], backend), document_of(specs[1], backend)};

    found = g_ptr_array_new();
    note_files(differences, specs, found);
    note_keys(differences, "", documents[0], documents[1], found);
    cJSON_Delete(documents[0]);
    cJSON_Delete(documents[1]);
    g_hash_table_insert(differences->of_specs, g_steal_pointer(&key), found);
    return found;
}

void ks_differences_add(struct ks_differences *differences, const struct ks_provenance *before,
                        const struct ks_provenance *after)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();

    note(differences, "compiler", before->pin.compiler, after->pin.compiler, found);
    note(differences, "flags", before->pin.flags, after->pin.flags, found);
    note(differences, "headers", before->pin.headers, after->pin.headers, found);
    if (*before->device && *after->device) {
        note(differences, "driver", before->driver, after->driver, found);
        note(differences, "device", before->device, after->device, found);
    }
    g_ptr_array_extend(found,
                       between_specs(differences, before->backend,
                                     (const struct ks_spec *[]){before->spec, after->spec}),
                       NULL, NULL);
    for (guint i = 0; i < found->len; i++)
        ((struct ks_difference *)found->pdata[i])->shapes++;
}

const GPtrArray *ks_differences_list(const struct ks_differences *differences)
{
    return differences->list;
}
