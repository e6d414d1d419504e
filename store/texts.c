/* An index on disk would cost a random page write for every detail that differs. So texts are found
 * in memory, by hash, in two generations: one that is used in neither is forgotten, and is stored
 * again should it come back. */
#include "store/texts.h"

#include "util/hash.h"

#define GENERATION_SIZE 65536

struct ks_texts {
    struct ks_db *db;
    GHashTable *young, *old; /* from a text's hash to its id */
};

static void remember(struct ks_texts *texts, const struct ks_hash *hash, int64_t id)
{
    if (g_hash_table_size(texts->young) == GENERATION_SIZE) {
        GHashTable *emptied = texts->old;

        g_hash_table_remove_all(emptied);
        texts->old = texts->young;
        texts->young = emptied;
    }
    g_hash_table_insert(texts->young, g_strdup(hash->hex), GSIZE_TO_POINTER(id));
}

struct ks_texts *ks_texts_open(struct ks_db *db, struct ks_error *err)
{
    struct ks_texts *texts = g_new(struct ks_texts, 1);
    g_auto(ks_query) query = ks_db_query(db, "SELECT id, text FROM texts ORDER BY id DESC LIMIT ?1",
                                         SQL_VALUES(SQL_INT(GENERATION_SIZE)));

    texts->db = db;
    texts->young = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    texts->old = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    while (ks_query_next(&query)) {
        const char *text = ks_query_text(&query, 1);
        struct ks_hash hash = ks_hash_of(text, strlen(text));

        remember(texts, &hash, ks_query_int(&query, 0));
    }
    if (ks_query_status(&query, err) == 0)
        return texts;
    ks_texts_destroy(texts);
    return NULL;
}

void ks_texts_destroy(struct ks_texts *texts)
{
    if (!texts)
        return;
    g_hash_table_destroy(texts->young);
    g_hash_table_destroy(texts->old);
    g_free(texts);
}

int64_t ks_texts_intern(struct ks_texts *texts, const char *text, struct ks_error *err)
{
    if (!text || !*text)
        return 0;
    struct ks_hash hash = ks_hash_of(text, strlen(text));
    int64_t id = GPOINTER_TO_SIZE(g_hash_table_lookup(texts->young, hash.hex));

    if (id)
        return id;
    id = GPOINTER_TO_SIZE(g_hash_table_lookup(texts->old, hash.hex));
    if (!id) {
        if (ks_db_write(texts->db, "INSERT INTO texts (text) VALUES (?1)",
                        SQL_VALUES(SQL_TEXT(text)), err) < 0)
            return -1;
        id = ks_db_last_id(texts->db);
    }
    remember(texts, &hash, id);
    return id;
}
