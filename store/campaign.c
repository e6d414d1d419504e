/* Which of a store's campaigns is read. */
#include <inttypes.h>

#include "store/private.h"

struct choice {
    struct ks_store *store;
    int64_t wanted;
    struct ks_stored_campaign *chosen;
    GString *others;
};

static int consider(void *context, const struct ks_stored_campaign *campaign)
{
    struct choice *choice = context;
    struct ks_stored_campaign *chosen = choice->chosen;
    GStringChunk *strings = choice->store->strings;

    if (choice->wanted ? campaign->id == choice->wanted
                       : !chosen->id && campaign->ranking_count > 0) {
        *chosen = *campaign;
        chosen->hash = g_string_chunk_insert_const(strings, campaign->hash);
        chosen->path = g_string_chunk_insert_const(strings, campaign->path);
        chosen->begun = g_string_chunk_insert_const(strings, campaign->begun);
    } else {
        g_string_append_printf(choice->others, "%s%" PRId64 " (%s, %s%s)",
                               choice->others->len ? ", " : "", campaign->id, campaign->path,
                               campaign->begun, campaign->ranking_count ? "" : ", no rankings");
    }
    return 0;
}

int ks_store_choose_campaign(struct ks_store *store, int64_t wanted,
                             struct ks_stored_campaign *chosen, const char **others,
                             struct ks_error *err)
{
    g_autoptr(GString) words = g_string_new(NULL);
    struct choice choice = {store, wanted, chosen, words};

    *chosen = (struct ks_stored_campaign){.hash = "", .path = "", .begun = ""};
    if (wanted && store->folders[1])
        return ks_fail(err, EINVAL, "--campaign needs a single store, since each numbers its own");
    if (ks_store_each_campaign(store, consider, &choice, err) < 0)
        return -1;
    if (wanted && !chosen->id)
        return ks_fail(err, EINVAL, "the store has no campaign %" PRId64 "; it has %s", wanted,
                       words->len ? words->str : "none");
    if (others)
        *others = g_string_chunk_insert_const(store->strings, words->str);
    return 0;
}
