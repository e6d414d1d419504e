#include "coordinator/search/search.h"

#include <math.h>

#include "coordinator/search/coverage.h"
#include "coordinator/search/forecast.h"
#include "generator/space_sample.h"
#include "util/order.h"

/* Where a survey finds its candidates. */
#define SAMPLED 1024   /* at random */
#define MAX_DRAWS 4096 /* for those, as no shape may support a draw */
#define LEADERS 3      /* whose neighbours are candidates, and one more for each further shape */
#define MAX_LEADERS 24
#define KEPT 32      /* from the last survey */
#define CLIMBERS 3   /* the most promising, whose neighbours are candidates too */
#define MAX_STEPS 32 /* other values of one parameter that make neighbours */

/* A list up to this long is rid at once of what no shape supports, and a longer one only if too few
 * candidates are found. */
#define MOST_NARROWED 65536
#define RECALLED 64   /* leaders of earlier rankings that are candidates */
#define SHORTLIST 256 /* candidates that are kept until the next survey */
#define MAX_REVIEWS 8 /* blocks of them that are judged again for one choice */
#define BLIND 4       /* with fewer results than this, choices are random */

/* Hardware favours powers of two, and shapes the sizes that divide them: each other value divides
 * an instance's appeal by e to the power of DOUBT. That guess is halved after DOUBT_FADES results,
 * as they take its place. */
#define DOUBT 5.0
#define DOUBT_FADES 20.0
#define BUILT_BONUS 16.0 /* for an instance that needs no compile of its own */

struct candidate {
    int64_t index;
    double appeal; /* what is thought of it apart from the model */
    double worth;  /* with the model's expected gain; it only falls as others are begun */
    size_t judged; /* how many had been begun then */
    double served; /* the weight of bare shapes, which counts before worth */
};

struct ks_search {
    struct ks_domain whole, domain; /* the second may have been narrowed */
    struct ks_shapes shapes;
    GRand *random;
    struct ks_traits *traits;
    struct ks_forecast *forecast;
    struct ks_coverage *coverage;
    GHashTable *begun; /* by index: its link in `pending`, or NULL once it is reported */
    GHashTable *units; /* of those */
    GQueue pending;    /* indexes, oldest first */
    size_t reported;
    /* In the lists of `domain` and `whole`, all before these places have been begun. */
    size_t first_free, first_left;
    bool is_exhausted; /* of instances that some shape supports */

    struct ks_lore *lore;
    struct ks_forecast *earlier;
    int64_t recalled[RECALLED];
    size_t recalled_count, winners_seen;

    /* As of the last survey. */
    GArray *candidates; /* best first */
    GHashTable *seen;   /* their indexes */
    size_t surveyed_reported, surveyed_begun, surveyed_bare;
};

static bool is_narrowed(const struct ks_search *search)
{
    return search->domain.listed != search->whole.listed;
}

static void study_lore(struct ks_search *search)
{
    const struct ks_lore *lore = search->lore;

    search->earlier = ks_forecast_create(search->traits, &lore->shapes, NULL);
    for (size_t i = 0; i < lore->instances->len; i++)
        ks_forecast_note(search->earlier, g_array_index(lore->instances, int64_t, i),
                         &g_array_index(lore->times, double, i * lore->shapes.count));
    search->recalled_count = ks_forecast_learn(search->earlier, search->recalled, RECALLED);
}

struct ks_search *ks_search_create(const struct ks_domain *domain, const struct ks_shapes *shapes,
                                   struct ks_lore *lore, int64_t seed)
{
    struct ks_search *search = g_new(struct ks_search, 1);
    const guint32 words[] = {(guint32)seed, (guint32)(seed >> 32)};
    bool narrows = shapes->supports && domain->count <= MOST_NARROWED;

    *search = (struct ks_search){.whole = *domain,
                                 .domain = narrows ? ks_domain_narrow(domain, shapes) : *domain,
                                 .shapes = *shapes,
                                 .random = g_rand_new_with_seed_array(words, G_N_ELEMENTS(words)),
                                 .traits = ks_traits_create(domain->space, shapes),
                                 .begun = g_hash_table_new(NULL, NULL),
                                 .units = g_hash_table_new(NULL, NULL),
                                 .lore = lore,
                                 .candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate)),
                                 .seen = g_hash_table_new(NULL, NULL)};
    if (lore)
        study_lore(search);
    search->forecast = ks_forecast_create(search->traits, &search->shapes, search->earlier);
    search->coverage = ks_coverage_create(&search->whole, &search->shapes);
    return search;
}

void ks_search_destroy(struct ks_search *search)
{
    if (!search)
        return;
    if (is_narrowed(search))
        g_free((void *)search->domain.listed);
    g_rand_free(search->random);
    ks_coverage_destroy(search->coverage);
    ks_forecast_destroy(search->forecast);
    ks_forecast_destroy(search->earlier);
    ks_lore_destroy(search->lore);
    ks_traits_destroy(search->traits);
    g_hash_table_unref(search->begun);
    g_hash_table_unref(search->units);
    g_queue_clear(&search->pending);
    g_array_unref(search->candidates);
    g_hash_table_unref(search->seen);
    g_free(search);
}

static bool has(GHashTable *set, int64_t index)
{
    return g_hash_table_contains(set, GSIZE_TO_POINTER(index));
}

static struct candidate *candidate_at(const struct ks_search *search, size_t place)
{
    return &g_array_index(search->candidates, struct candidate, place);
}

/* Returns false if no shape supports it. */
static bool consider(struct ks_search *search, int64_t index)
{
    if (index < 0 || !ks_some_shape_supports(&search->shapes, index))
        return false;
    if (has(search->begun, index) || !g_hash_table_add(search->seen, GSIZE_TO_POINTER(index)))
        return true;
    double doubt = DOUBT * DOUBT_FADES /
                   (DOUBT_FADES +
                    (double)(search->reported + (search->lore ? search->lore->instances->len : 0)));
    struct candidate candidate = {index, exp(-doubt * ks_traits_oddities(search->traits, index))};

    if (has(search->units, ks_space_unit(search->domain.space, index)))
        candidate.appeal *= BUILT_BONUS;
    /* The largest of these is a draw in proportion to appeal. */
    if (search->reported < BLIND)
        candidate.appeal /= -log(g_rand_double(search->random));
    candidate.served = ks_coverage_served(search->coverage, index);
    g_array_append_val(search->candidates, candidate);
    return true;
}

/* Those that differ from it in one parameter. */
static void consider_neighbours(struct ks_search *search, int64_t index)
{
    const struct ks_space *space = search->domain.space;
    size_t count;
    const struct ks_parameter *parameters = ks_space_parameters(space, &count);

    for (size_t i = 0; i < count; i++) {
        size_t values = parameters[i].count, own = ks_space_digit(space, index, i);

        for (size_t step = 0; step < MIN(values, MAX_STEPS); step++) {
            /* Of a long list, the nearest values and a few others. */
            size_t digit = values <= MAX_STEPS ? step
                           : step < MAX_STEPS / 2
                               ? (own + values + step - MAX_STEPS / 4) % values
                               : (size_t)g_rand_int_range(search->random, 0, (gint32)values);
            int64_t other = ks_space_with_digit(space, index, i, digit);

            if (!has(search->seen, other) && ks_domain_has(&search->domain, other))
                consider(search, other);
        }
    }
}

static int by_worth(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;

    if (a->served != b->served)
        return a->served < b->served ? 1 : -1;
    return a->worth != b->worth ? (a->worth < b->worth) - (a->worth > b->worth)
                                : KS_ORDER(a->index, b->index);
}

/* Judge the candidates in these places, and sort them all. */
static void judge(struct ks_search *search, size_t first, size_t end)
{
    for (; first < end; first += KS_BLOCK) {
        size_t count = MIN(end - first, KS_BLOCK);
        int64_t indexes[KS_BLOCK];
        double gains[KS_BLOCK];

        for (size_t i = 0; i < count; i++)
            indexes[i] = candidate_at(search, first + i)->index;
        ks_forecast_gains(search->forecast, indexes, count, gains);
        for (size_t i = 0; i < count; i++) {
            struct candidate *candidate = candidate_at(search, first + i);

            candidate->worth = candidate->appeal * (search->reported < BLIND ? 1 : gains[i]);
            candidate->judged = g_hash_table_size(search->begun);
        }
    }
    g_array_sort(search->candidates, by_worth);
}

static void consider_sample(struct ks_search *search)
{
    const struct ks_domain *domain = &search->domain;

    if (!domain->has_more && domain->count <= SAMPLED)
        for (size_t i = 0; i < domain->count; i++)
            consider(search, domain->listed[i]);
    else
        for (size_t draws = 0, found = 0; draws < MAX_DRAWS && found < SAMPLED; draws++)
            found += consider(search, ks_domain_sample(domain, search->random));
}

/* Chance seldom finds the last few. */
static void consider_last(struct ks_search *search)
{
    const struct ks_domain *domain = &search->domain;

    if (search->candidates->len < KS_MAX_EXPECTED && !is_narrowed(search)) {
        search->domain = ks_domain_narrow(&search->whole, &search->shapes);
        search->first_free = 0;
    }
    while (search->first_free < domain->count &&
           has(search->begun, domain->listed[search->first_free]))
        search->first_free++;
    for (size_t i = search->first_free;
         i < domain->count && search->candidates->len < KS_MAX_EXPECTED; i++)
        consider(search, domain->listed[i]);
}

/* Nor the few that a shape supports. */
static void consider_for_bare_shape(struct ks_search *search)
{
    for (int64_t shape; (shape = ks_coverage_neediest(search->coverage)) >= 0;) {
        for (size_t i = 0; i < search->candidates->len; i++)
            if (ks_shape_supports(&search->shapes, (size_t)shape, candidate_at(search, i)->index))
                return;
        if (consider(search, ks_coverage_find(search->coverage, (size_t)shape, search->begun)))
            return;
    }
}

/* Learn, and find candidates afresh: around the fastest, among the last survey's best, at random,
 * and then around the most promising of those. The cost does not depend on the space's size. */
static void survey(struct ks_search *search)
{
    int64_t leaders[MAX_LEADERS], kept[KEPT];
    size_t leader_count = ks_forecast_learn(search->forecast, leaders,
                                            MIN(LEADERS + search->shapes.count - 1, MAX_LEADERS));
    size_t kept_count = MIN(search->candidates->len, KEPT);
    const GList *link = search->pending.tail;

    for (int i = 0; link && i < KS_MAX_EXPECTED / 2; i++, link = link->prev)
        ks_forecast_expect(search->forecast, (int64_t)GPOINTER_TO_SIZE(link->data));
    for (size_t i = 0; i < kept_count; i++)
        kept[i] = candidate_at(search, i)->index;
    g_array_set_size(search->candidates, 0);
    g_hash_table_remove_all(search->seen);
    for (size_t i = 0; i < leader_count && search->reported >= BLIND; i++)
        consider_neighbours(search, leaders[i]);
    for (size_t i = 0; i < kept_count; i++)
        consider(search, kept[i]);
    for (size_t i = 0; i < search->recalled_count; i++)
        consider(search, search->recalled[i]);
    consider_sample(search);
    consider_last(search);
    consider_for_bare_shape(search);

    size_t judged = search->candidates->len;
    judge(search, 0, judged);
    for (size_t i = 0; i < MIN(judged, CLIMBERS) && search->reported >= BLIND; i++)
        consider_neighbours(search, candidate_at(search, i)->index);
    judge(search, judged, search->candidates->len);
    g_array_set_size(search->candidates, MIN(search->candidates->len, SHORTLIST));
    search->surveyed_reported = search->reported;
    search->surveyed_begun = g_hash_table_size(search->begun);
    search->surveyed_bare = ks_coverage_bare(search->coverage);
    search->is_exhausted = !search->candidates->len;
}

/* The more is known, the less one more result changes. */
static bool needs_survey(const struct ks_search *search)
{
    return !search->candidates->len ||
           ks_coverage_bare(search->coverage) != search->surveyed_bare ||
           search->reported > search->surveyed_reported + search->surveyed_reported / 32 ||
           g_hash_table_size(search->begun) >= search->surveyed_begun + KS_MAX_EXPECTED / 2;
}

/* The next winner of an earlier ranking that is still to be tried, or -1. */
static int64_t next_winner(struct ks_search *search)
{
    const GArray *winners = search->lore ? search->lore->winners : NULL;

    while (winners && search->winners_seen < winners->len) {
        int64_t index = g_array_index(winners, int64_t, search->winners_seen++);

        if (!has(search->begun, index) && ks_some_shape_supports(&search->shapes, index))
            return index;
    }
    return -1;
}

static int64_t next_left(struct ks_search *search)
{
    for (; search->first_left < search->whole.count; search->first_left++)
        if (!has(search->begun, search->whole.listed[search->first_left]))
            return search->whole.listed[search->first_left];
    return -1;
}

static int64_t choose(struct ks_search *search)
{
    int64_t winner = next_winner(search);

    if (winner >= 0)
        return winner;
    if (!search->is_exhausted && needs_survey(search))
        survey(search);
    if (search->is_exhausted)
        return next_left(search);
    /* Worth only falls, so one that leads when freshly judged is the best. */
    for (int i = 0;
         i < MAX_REVIEWS && candidate_at(search, 0)->judged != g_hash_table_size(search->begun);
         i++)
        judge(search, 0, MIN(search->candidates->len, KS_BLOCK));
    return candidate_at(search, 0)->index;
}

int64_t ks_search_next(struct ks_search *search)
{
    int64_t index = choose(search);

    if (index >= 0)
        ks_search_begin(search, index);
    return index;
}

void ks_search_begin(struct ks_search *search, int64_t index)
{
    if (has(search->begun, index))
        return;
    g_queue_push_tail(&search->pending, GSIZE_TO_POINTER(index));
    g_hash_table_insert(search->begun, GSIZE_TO_POINTER(index), search->pending.tail);
    g_hash_table_add(search->units, GSIZE_TO_POINTER(ks_space_unit(search->domain.space, index)));
    for (guint i = search->candidates->len; i-- > 0;)
        if (candidate_at(search, i)->index == index)
            g_array_remove_index(search->candidates, i);
    ks_coverage_begin(search->coverage, index);
    if (!needs_survey(search))
        ks_forecast_expect(search->forecast, index);
}

void ks_search_report(struct ks_search *search, int64_t index, const double *times)
{
    GList *link = g_hash_table_lookup(search->begun, GSIZE_TO_POINTER(index));
    g_autofree double *known = g_new(double, search->shapes.count);

    g_assert(link);
    g_queue_delete_link(&search->pending, link);
    g_hash_table_insert(search->begun, GSIZE_TO_POINTER(index), NULL);
    if (!ks_some_shape_supports(&search->shapes, index))
        return;
    for (size_t shape = 0; shape < search->shapes.count; shape++)
        known[shape] = ks_shape_supports(&search->shapes, shape, index) ? times[shape] : NAN;
    ks_coverage_report(search->coverage, known);
    ks_forecast_note(search->forecast, index, known);
    search->reported++;
}
