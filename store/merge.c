#include "store/merge.h"

#include <inttypes.h>

#include "store/private.h"
#include "util/order.h"

/* A ranking as one store has it. */
struct part {
    struct ks_store *store;
    int64_t id;
    struct ks_standing standing;
};

/* A ranking of the merged store. */
struct whole {
    int64_t id;
    GArray *parts;
};

struct merger {
    struct ks_store *merged, *source;
    GPtrArray *wholes;    /* by id, less one */
    GHashTable *ids;      /* in the merged store: of sweeps by hash, and of rankings by key */
    GHashTable *seen;     /* texts that stand for what has been copied */
    GHashTable *devices;  /* the merged store's ids, by the address of a source's record */
    int64_t merged_sweep; /* whose builds are being copied */
    struct ks_error *err;
};

/* One store's result, with texts that last as long as its ranking is being merged. */
struct claim {
    struct ks_measurement result;
    const struct part *part;
    bool is_finalist;
};

struct claims {
    GArray *all;
    GStringChunk *texts;
    const struct part *part; /* being read */
};

int ks_status_precedence(int64_t status)
{
    /* A kernel that was wrong or crashed once is not to be trusted, whereas the other failures
     * depend on a limit or on the host. */
    static const int precedence[KS_STATUS_COUNT] = {
        [KS_WRONG] = 4,         [KS_CRASH] = 3,       [KS_OK] = 2,     [KS_TIMEOUT] = 1,
        [KS_COMPILE_ERROR] = 1, [KS_UNSUPPORTED] = 1, [KS_SKIPPED] = 0};

    return precedence[status];
}

void ks_discount(struct ks_outcome *outcome, const struct ks_standing *standing,
                 GStringChunk *texts)
{
    if (outcome->status != KS_OK || !*standing->failure)
        return;
    g_autofree char *cause = g_strndup(standing->failure, strcspn(standing->failure, "\n"));
    *outcome = (struct ks_outcome){outcome->instance, KS_SKIPPED,
                                   g_string_chunk_insert_const(texts, cause), "",
                                   .resources = outcome->resources};
}

static void destroy_whole(void *whole)
{
    g_array_unref(((struct whole *)whole)->parts);
    g_free(whole);
}

static int copy_build(void *context, const struct ks_stored_build *build)
{
    struct merger *merger = context;
    struct ks_stored_build copy = *build;

    copy.sweep = merger->merged_sweep;
    return ks_store_add_build(merger->merged, &copy, merger->err);
}

static int64_t copy_sweep(struct merger *merger, const struct ks_stored_ranking *ranking)
{
    int64_t id = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(merger->ids, ranking->sweep_hash));

    if (id)
        return id;
    const struct ks_spec *spec = ks_store_spec(merger->source, ranking->sweep, merger->err);
    id = spec ? ks_store_add_sweep(merger->merged, ranking->sweep_hash, spec, merger->err) : -1;
    g_hash_table_insert(merger->ids, g_strdup(ranking->sweep_hash), GSIZE_TO_POINTER(id));
    return id;
}

static int copy_builds(struct merger *merger, const struct ks_stored_ranking *ranking,
                       const char *arch, int64_t merged_sweep)
{
    const struct ks_pin *pin = &ranking->pin;

    if (!g_hash_table_add(merger->seen, g_strdup_printf("builds %p %" PRId64 " %s\n%s\n%s\n%s",
                                                        merger->source, ranking->sweep, arch,
                                                        pin->compiler, pin->flags, pin->headers)))
        return 0;
    merger->merged_sweep = merged_sweep;
    return ks_store_each_build(merger->source,
                               &(struct ks_stored_build){ranking->sweep, arch, *pin}, copy_build,
                               merger, merger->err);
}

/* The first store to have a shape gives its weight and its place. */
static int add_whole(struct merger *merger, struct ks_stored_ranking *ranking)
{
    const struct ks_pin *pin = &ranking->pin;
    g_autofree char *shape = g_strdup_printf("shape %" PRId64 " %" PRId64 " %s", ranking->sweep,
                                             ranking->model, ranking->shape);
    g_autofree char *key = g_strjoin("\n", shape, pin->compiler, pin->flags, pin->headers, NULL);

    ranking->id = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(merger->ids, key));
    if (ranking->id)
        return 0;
    /* Under a second pin the shape has a second ranking, but no more calls. */
    if (!g_hash_table_add(merger->seen, g_steal_pointer(&shape)))
        ranking->weight = 0;
    ranking->id = ks_store_add_ranking(merger->merged, ranking, merger->wholes->len, merger->err);
    if (ranking->id < 0)
        return -1;
    struct whole whole = {ranking->id, g_array_new(FALSE, FALSE, sizeof(struct part))};

    g_ptr_array_add(merger->wholes, g_memdup2(&whole, sizeof whole));
    g_assert(ranking->id == merger->wholes->len);
    g_hash_table_insert(merger->ids, g_steal_pointer(&key), GSIZE_TO_POINTER(ranking->id));
    return 0;
}

static int add_part(void *context, const struct ks_stored_ranking *ranking)
{
    struct merger *merger = context;
    const struct ks_model *model = ks_store_model(merger->source, ranking->model, merger->err);
    struct ks_stored_ranking copy = *ranking;
    struct part part = {merger->source, ranking->id};

    if (!model || (copy.sweep = copy_sweep(merger, ranking)) < 0 ||
        (copy.model = ks_store_add_model(merger->merged, model, merger->err)) < 0 ||
        copy_builds(merger, ranking, model->arch, copy.sweep) < 0 || add_whole(merger, &copy) < 0 ||
        ks_store_standing(part.store, part.id, &part.standing, merger->err) < 0)
        return -1;
    g_array_append_val(((struct whole *)merger->wholes->pdata[copy.id - 1])->parts, part);
    return 0;
}

static int add_claim(void *context, const struct ks_measurement *result)
{
    struct claims *claims = context;
    struct claim claim = {*result, claims->part, ks_is_finalist(result, &claims->part->standing)};

    claim.result.outcome.cause = g_string_chunk_insert_const(claims->texts, result->outcome.cause);
    claim.result.outcome.detail =
        g_string_chunk_insert_const(claims->texts, result->outcome.detail);
    ks_discount(&claim.result.outcome, &claims->part->standing, claims->texts);
    g_array_append_val(claims->all, claim);
    return 0;
}

/* By instance, and then the result that stands first, but for the leading finals. */
static int compare_claims(const void *left, const void *right)
{
    const struct claim *a = left, *b = right;
    const struct ks_outcome *x = &a->result.outcome, *y = &b->result.outcome;
    const int orders[] = {KS_ORDER(x->instance, y->instance),
                          ks_status_precedence(y->status) - ks_status_precedence(x->status),
                          b->is_finalist - a->is_finalist,
                          KS_ORDER(b->result.recorded_ms, a->result.recorded_ms),
                          KS_ORDER(x->timing.median_us, y->timing.median_us)};

    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

/* Past the last claim for the same instance. */
static struct claim *group_end(struct claim *claim, const struct claim *end)
{
    int64_t instance = claim->result.outcome.instance;

    while (claim < end && claim->result.outcome.instance == instance)
        claim++;
    return claim;
}

static struct claim *claim_of(const struct part *part, struct claim *first, const struct claim *end)
{
    for (; first < end; first++)
        if (first->part == part && first->result.outcome.status == KS_OK)
            return first;
    return NULL;
}

static bool is_better(const struct claim *a, const struct claim *b)
{
    if (!b || a->is_finalist != b->is_finalist)
        return !b || a->is_finalist;
    return a->result.outcome.timing.median_us < b->result.outcome.timing.median_us;
}

/* Set each part's best instance that no store has found at fault, or NULL. Returns the part with
 * the best of those, or else the first. */
static const struct part *find_lead(const struct whole *whole, struct claim *first,
                                    const struct claim *end, const struct claim **bests)
{
    const struct part *parts = &g_array_index(whole->parts, struct part, 0);
    const struct claim *best = NULL;

    for (struct claim *group = first, *next; group < end; group = next) {
        next = group_end(group, end);
        for (struct claim *claim = group; group->result.outcome.status == KS_OK && claim < next;
             claim++) {
            if (claim->result.outcome.status != KS_OK)
                continue;
            if (is_better(claim, bests[claim->part - parts]))
                bests[claim->part - parts] = claim;
            if (is_better(claim, best))
                best = claim;
        }
    }
    return best ? best->part : parts;
}

static int64_t copy_device(struct merger *merger, struct ks_store *source, int64_t id)
{
    const struct ks_stored_device *device = ks_store_device(source, id, merger->err);
    int64_t copied = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(merger->devices, device));

    if (!device || copied)
        return device ? copied : -1;
    const struct ks_model *model = ks_store_model(source, device->model, merger->err);
    struct ks_stored_device copy = *device;

    if (!model || (copy.model = ks_store_add_model(merger->merged, model, merger->err)) < 0 ||
        (copied = ks_store_add_device(merger->merged, &copy, merger->err)) < 0 ||
        (*copy.retired &&
         ks_store_retire_device(merger->merged, copied, copy.retired, merger->err) < 0))
        return -1;
    g_hash_table_insert(merger->devices, (void *)device, GSIZE_TO_POINTER(copied));
    return copied;
}

static int copy_result(struct merger *merger, int64_t ranking, const struct claim *claim,
                       const struct part *lead)
{
    struct ks_measurement result = claim->result;

    if (claim->part != lead)
        result.finals = 0;
    if (result.device &&
        (result.device = copy_device(merger, claim->part->store, result.device)) < 0)
        return -1;
    return ks_store_append(merger->merged, ranking, &result, merger->err);
}

struct lead_copy {
    struct merger *merger;
    int64_t ranking;
    const struct part *lead;
};

/* Only the lead's baselines were timed beside the winner. */
static int copy_baseline(void *context, const struct ks_measurement *result)
{
    const struct lead_copy *copy = context;

    return copy_result(copy->merger, copy->ranking, &(struct claim){*result, copy->lead},
                       copy->lead);
}

static int merge_claims(struct merger *merger, const struct whole *whole, GArray *claims)
{
    const struct part *parts = &g_array_index(whole->parts, struct part, 0);
    g_autofree const struct claim **bests = g_new0(const struct claim *, whole->parts->len);
    struct claim *first = &g_array_index(claims, struct claim, 0), *end = first + claims->len;
    const struct part *lead = find_lead(whole, first, end, bests);
    struct ks_standing standing = lead->standing;

    for (guint i = 0; i < whole->parts->len; i++)
        standing.planned = MAX(standing.planned, parts[i].standing.planned);
    for (struct claim *group = first, *next; group < end; group = next) {
        next = group_end(group, end);
        const struct claim *leads = claim_of(lead, group, next), *standing_claim = group;

        if (leads && group->result.outcome.status == KS_OK)
            standing_claim = leads;
        for (const struct claim *claim = group; !leads && claim < next; claim++)
            if (claim == bests[claim->part - parts] && standing.stage == KS_STAGE_SETTLED)
                standing.stage = KS_STAGE_APART;
        if (copy_result(merger, whole->id, standing_claim, lead) < 0)
            return -1;
    }
    if (ks_store_each_baseline(lead->store, lead->id, copy_baseline,
                               &(struct lead_copy){merger, whole->id, lead}, merger->err) < 0)
        return -1;
    return ks_store_set_standing(merger->merged, whole->id, &standing, merger->err);
}

static int merge_ranking(struct merger *merger, const struct whole *whole)
{
    g_autoptr(GArray) all = g_array_sized_new(FALSE, FALSE, sizeof(struct claim), 1);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    struct claims claims = {all, texts};

    for (guint i = 0; i < whole->parts->len; i++) {
        claims.part = &g_array_index(whole->parts, struct part, i);
        if (ks_store_each_result(claims.part->store, claims.part->id, add_claim, &claims,
                                 merger->err) < 0)
            return -1;
    }
    g_array_sort(all, compare_claims);
    return merge_claims(merger, whole, all);
}

static int merge_stores(struct merger *merger, const GPtrArray *sources)
{
    g_autofree struct ks_stored_campaign *campaigns =
        g_new(struct ks_stored_campaign, sources->len);
    g_autoptr(GString) paths = g_string_new(NULL);
    struct ks_hasher hasher;

    ks_hasher_init(&hasher);
    for (guint i = 0; i < sources->len; i++) {
        if (ks_store_choose_campaign(sources->pdata[i], 0, &campaigns[i], NULL, merger->err) < 0)
            return -1;
        ks_hasher_add_text(&hasher, campaigns[i].hash);
        if (g_hash_table_add(merger->seen, g_strconcat("path ", campaigns[i].path, NULL)))
            g_string_append_printf(paths, "%s%s", paths->len ? " + " : "", campaigns[i].path);
    }
    if (ks_store_begin_campaign(merger->merged, ks_hasher_finish(&hasher).hex, paths->str,
                                campaigns->seed, merger->err) < 0 ||
        ks_db_write(merger->merged->db, "UPDATE campaigns SET begun = ?1",
                    SQL_VALUES(SQL_TEXT(campaigns->begun)), merger->err) < 0)
        return -1;
    for (guint i = 0; i < sources->len; i++) {
        merger->source = sources->pdata[i];
        if (ks_store_each_ranking(merger->source, campaigns[i].id, add_part, merger, merger->err) <
            0)
            return -1;
    }
    for (guint i = 0; i < merger->wholes->len; i++)
        if (merge_ranking(merger, merger->wholes->pdata[i]) < 0)
            return -1;
    return 0;
}

struct ks_store *ks_store_merge(const char *const *folders, struct ks_error *err)
{
    if (!folders[1])
        return ks_store_snapshot(folders[0], err);

    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func((GDestroyNotify)ks_store_close);
    for (const char *const *folder = folders; *folder; folder++) {
        struct ks_store *source = ks_store_snapshot(*folder, err);

        if (!source)
            return NULL;
        g_ptr_array_add(sources, source);
    }
    g_autoptr(ks_store) merged = ks_store_create_temporary(folders, err);
    g_autoptr(GPtrArray) wholes = g_ptr_array_new_with_free_func(destroy_whole);
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) devices = g_hash_table_new(NULL, NULL);
    struct merger merger = {merged, NULL, wholes, ids, seen, devices, .err = err};

    return merged && merge_stores(&merger, sources) == 0 ? g_steal_pointer(&merged) : NULL;
}
