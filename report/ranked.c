#include "report/ranked.h"

#include <inttypes.h>
#include <math.h>

#define NOISY_WIDTH 0.02 /* five times that at which the finals stop */
#define TIE_SHARE 0.005
#define SHORT_DETAIL_CHARS 160

struct loaded {
    struct ks_ranked ranked;
    GArray *rows;                                     /* of struct ks_ranked_row, by instance */
    struct ks_ranked_row baselines[KS_MAX_BASELINES]; /* by place */
    GStringChunk *texts;
    char *provisional;
};

struct loading {
    struct loaded *loaded;
    int64_t space_size;
    struct ks_error *err;
};

static struct ks_ranked_row keep_row(struct loaded *loaded, const struct ks_measurement *result)
{
    const struct ks_outcome *outcome = &result->outcome;
    struct ks_ranked_row row = {
        .result = *result,
        .finalist = ks_is_finalist(result, &loaded->ranked.subject->stored->standing),
    };

    row.result.outcome.cause =
        *outcome->cause ? g_string_chunk_insert_const(loaded->texts, outcome->cause) : "";
    row.result.outcome.detail =
        *outcome->detail ? g_string_chunk_insert(loaded->texts, outcome->detail) : "";
    return row;
}

static int fail_index(const struct loading *loading, int64_t index)
{
    return ks_fail(loading->err, EINVAL,
                   "the store is damaged: the family %s has no instance %" PRId64,
                   loading->loaded->ranked.subject->family_facts->name, index);
}

static int add_row(void *context, const struct ks_measurement *result)
{
    struct loading *loading = context;
    struct loaded *loaded = loading->loaded;
    struct ks_ranked_row row = keep_row(loaded, result);

    if (result->outcome.instance < 0 || result->outcome.instance >= loading->space_size)
        return fail_index(loading, result->outcome.instance);
    g_array_append_val(loaded->rows, row);
    loaded->ranked.counts[result->outcome.status]++;
    loaded->ranked.left_out += ks_outcome_is_left_out(&result->outcome);
    return 0;
}

/* Another of its variants may have been the best in earlier finals. */
static int add_baseline(void *context, const struct ks_measurement *result)
{
    struct loading *loading = context;
    const struct ks_family *family = loading->loaded->ranked.subject->family;
    int64_t variant = result->outcome.instance;

    if (ks_family_resolve(family, &variant) == family)
        return fail_index(loading, variant);

    struct ks_ranked_row *kept =
        &loading->loaded->baselines[ks_baseline_place(result->outcome.instance)];
    if (result->finals > kept->result.finals ||
        (result->finals == kept->result.finals && result->recorded_ms >= kept->result.recorded_ms))
        *kept = keep_row(loading->loaded, result);
    return 0;
}

/* Rows are large, so that sorting them by way of pointers would miss the cache at each step. */
struct key {
    union {
        double time_us;
        uint64_t bits; /* in the same order, since no time is negative */
    };
    struct ks_ranked_row *row;
};

/* A radix sort, which is stable. For a million keys it saves 0.1 s over qsort. */
static void sort_keys(struct key *keys, size_t count)
{
    enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };
    g_autofree struct key *spare = g_new(struct key, count);
    struct key *from = keys, *to = spare;

    /* Six passes, so that the last one ends in `keys`. */
    for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
        size_t next[DIGITS + 1] = {0};
        struct key *emptied = from;

        for (size_t i = 0; i < count; i++)
            next[(from[i].bits >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            next[digit] += next[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[next[(from[i].bits >> shift) % DIGITS]++] = from[i];
        from = to;
        to = emptied;
    }
}

/* By status, then the `ok` ones by time, and else by instance. */
static void sort_rows(struct loaded *loaded)
{
    struct ks_ranked *ranked = &loaded->ranked;
    size_t ok_count = ranked->counts[KS_OK], next[KS_STATUS_COUNT] = {0};
    g_autofree struct key *keys = g_new(struct key, loaded->rows->len + 1);

    for (int status = 1; status < KS_STATUS_COUNT; status++)
        next[status] = next[status - 1] + ranked->counts[status - 1];
    ranked->row_count = loaded->rows->len;
    for (size_t i = 0; i < ranked->row_count; i++) {
        struct ks_ranked_row *row = &g_array_index(loaded->rows, struct ks_ranked_row, i);
        const struct ks_outcome *outcome = &row->result.outcome;

        keys[next[outcome->status]++] = (struct key){{outcome->timing.median_us}, row};
    }
    sort_keys(keys, ok_count);
    ranked->rows = g_new(struct ks_ranked_row *, ranked->row_count);
    for (size_t i = 0; i < ranked->row_count; i++)
        ranked->rows[i] = keys[i].row;
}

static bool cannot_tell_apart(const struct ks_ranked_row *faster,
                              const struct ks_ranked_row *slower)
{
    const struct ks_timing *a = &faster->result.outcome.timing, *b = &slower->result.outcome.timing;

    return b->low_us <= a->high_us || b->median_us <= a->median_us * (1 + TIE_SHARE);
}

/* Bring the best finalist and those tied with it to the front, keeping the order of the rest. Only
 * the finals compared times on one device, so a faster time from outside them does not win. */
static void promote_winners(struct ks_ranked *ranked)
{
    struct ks_ranked_row **rows = ranked->rows;
    size_t promoted = 0;

    for (size_t i = 0; i < (size_t)ranked->counts[KS_OK]; i++) {
        struct ks_ranked_row *row = rows[i];

        if (!row->finalist || (promoted > 0 && !cannot_tell_apart(rows[0], row)))
            continue;
        memmove(&rows[promoted + 1], &rows[promoted], (i - promoted) * sizeof *rows);
        rows[promoted++] = row;
    }
}

/* A group of ties is a run of finalists that cannot be told from its first. Comparing with the
 * first alone keeps a chain of near times from becoming one tie. */
static void assign_ranks(struct ks_ranked *ranked)
{
    struct ks_ranked_row *first = NULL;

    for (int64_t i = 0; i < ranked->counts[KS_OK]; i++) {
        struct ks_ranked_row *row = ranked->rows[i];

        if (first && first->finalist && row->finalist && cannot_tell_apart(first, row))
            row->tied = first->tied = true;
        else
            first = row;
        row->rank = i + 1;
        row->tie_rank = first->rank;
    }
}

static void list_baselines(struct loaded *loaded)
{
    struct ks_ranked *ranked = &loaded->ranked;
    const struct ks_ranked_row *winner = ranked->winner;

    for (struct ks_ranked_row *row = loaded->baselines; row < loaded->baselines + KS_MAX_BASELINES;
         row++) {
        bool met_winner = row->finalist && winner && winner->finalist;

        if (!met_winner && row->result.outcome.status == KS_OK)
            continue;
        ranked->baselines[ranked->baseline_count++] = row;
        row->tied = met_winner && cannot_tell_apart(winner, row) && cannot_tell_apart(row, winner);
        if (met_winner &&
            (!ranked->baseline || ks_ranked_time_us(row) < ks_ranked_time_us(ranked->baseline)))
            ranked->baseline = row;
    }
    if (ranked->baseline)
        ranked->baseline_name = ks_ranked_name(ranked, ranked->baseline);
}

static char *why_provisional(const struct ks_ranked *ranked)
{
    const struct ks_standing *standing = &ranked->subject->stored->standing;

    if ((int64_t)ranked->row_count < standing->planned)
        return g_strdup_printf("%zu of %" PRId64 " instances have a result", ranked->row_count,
                               standing->planned);
    if (standing->stage == KS_STAGE_OPEN)
        return g_strdup("the sweep of this shape has not finished");
    if (standing->stage == KS_STAGE_APART)
        return g_strdup("the best instances of the merged stores never met on one device");
    if (ranked->winner && !ranked->winner->finalist && !ranked->subject->is_recorded)
        return g_strdup("no finals have confirmed the winner");
    return NULL;
}

struct ks_ranked *ks_ranked_load(struct ks_store *store, const ks_subject *subject,
                                 struct ks_error *err)
{
    struct loaded *loaded = g_new0(struct loaded, 1);
    struct loading loading = {loaded, ks_space_size(subject->space), err};
    g_autoptr(ks_ranked) ranked = &loaded->ranked;

    ranked->subject = subject;
    loaded->rows = g_array_new(FALSE, FALSE, sizeof(struct ks_ranked_row));
    loaded->texts = g_string_chunk_new(16384);
    if (ks_store_each_result(store, subject->stored->id, add_row, &loading, err) < 0 ||
        ks_store_each_baseline(store, subject->stored->id, add_baseline, &loading, err) < 0)
        return NULL;
    sort_rows(loaded);
    if (!*subject->stored->standing.failure) {
        promote_winners(ranked);
        assign_ranks(ranked);
        ranked->winner = ranked->counts[KS_OK] ? ranked->rows[0] : NULL;
        ranked->provisional = loaded->provisional = why_provisional(ranked);
        list_baselines(loaded);
    }
    return g_steal_pointer(&ranked);
}

void ks_ranked_destroy(struct ks_ranked *ranked)
{
    struct loaded *loaded = (struct loaded *)ranked;

    if (!ranked)
        return;
    g_free(ranked->rows);
    g_free(ranked->baseline_name);
    g_array_unref(loaded->rows);
    g_string_chunk_free(loaded->texts);
    g_free(loaded->provisional);
    g_free(loaded);
}

double ks_ranked_speedup(const struct ks_ranked *ranked)
{
    return ks_ranked_time_us(ranked->baseline) / ks_ranked_time_us(ranked->winner);
}

struct ks_rates ks_ranked_rates(const struct ks_ranked *ranked, const struct ks_ranked_row *row)
{
    const ks_subject *subject = ranked->subject;
    const struct ks_outcome *outcome = &row->result.outcome;

    return ks_rates_of(subject->model, subject->problem_facts, subject->family_facts->warm_cache,
                       outcome->status == KS_OK ? outcome->timing.median_us : 0);
}

double ks_ranked_noise(const struct ks_ranked *ranked)
{
    if (!ranked->winner || !ranked->winner->finalist || ranked->provisional)
        return 0;

    const struct ks_timing *timing = &ranked->winner->result.outcome.timing;
    double width = (timing->high_us - timing->low_us) / timing->median_us;
    return width > NOISY_WIDTH ? width : 0;
}

char *ks_ranked_name(const struct ks_ranked *ranked, const struct ks_ranked_row *row)
{
    GString *name = g_string_new(NULL);

    ks_family_instance_name(ranked->subject->family, row->result.outcome.instance, name);
    return g_string_free(name, FALSE);
}

char *ks_ranked_reproduce(const struct ks_ranked *ranked, const struct ks_ranked_row *row)
{
    const char *start = ranked->subject->reproduce;

    return start ? g_strdup_printf("%s%" PRId64, start, row->result.outcome.instance) : NULL;
}

char *ks_ranked_short_detail(const struct ks_ranked_row *row)
{
    const struct ks_outcome *outcome = &row->result.outcome;
    /* In a compiler's log, the line with the error is seldom the first. */
    const char *start = *outcome->cause ? strstr(outcome->detail, outcome->cause) : NULL;

    while (start && start > outcome->detail && start[-1] != '\n')
        start--;
    if (!start)
        start = outcome->detail;
    /* A cause that ends in a colon heads a list. */
    else if (g_str_has_suffix(outcome->cause, ":"))
        start += strcspn(start, "\r\n");
    start += strspn(start, " \t\r\n");
    g_autofree char *line = g_utf8_make_valid(start, strcspn(start, "\r\n"));

    if (g_str_equal(line, outcome->cause))
        return g_strdup("");
    if (g_utf8_strlen(line, -1) <= SHORT_DETAIL_CHARS)
        return g_steal_pointer(&line);
    *g_utf8_offset_to_pointer(line, SHORT_DETAIL_CHARS) = '\0';
    return g_strconcat(line, "...", NULL);
}
