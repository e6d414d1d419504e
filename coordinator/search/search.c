#include "coordinator/search/search.h"

#include <math.h>

#include "coordinator/search/forecast.h"
#include "generator/space_sample.h"

/* Where a survey finds its candidates. */
#define SAMPLED 1024 /* at random */
#define LEADERS 3    /* whose neighbours are candidates, and one more for each further shape */
#define MAX_LEADERS 24
#define KEPT 32      /* from the last survey */
#define CLIMBERS 3   /* the most promising, whose neighbours are candidates too */
#define MAX_STEPS 32 /* other values of one parameter that make neighbours */

#define SHORTLIST 256 /* candidates that are kept until the next survey */
#define MAX_REVIEWS 8 /* blocks of them that are judged again for one choice */
#define BLIND 4       /* with fewer results than this, choices are random */

/* Hardware favours powers of two: each other value divides an instance's appeal by e to the power
 * of DOUBT. That guess is halved after DOUBT_FADES results, as they take its place. */
#define DOUBT 5.0
#define DOUBT_FADES 20.0
#define BUILT_BONUS 16.0 /* for an instance that needs no compile of its own */

struct candidate {
    int64_t index;
    double appeal; /* what is thought of it apart from the model */
    double worth;  /* with the model's expected gain; it only falls as others are begun */
    size_t judged; /* how many had been begun then */
};

struct ks_search {
    struct ks_domain domain;
    size_t shapes;
    GRand *random;
    struct ks_traits *traits;
    struct ks_forecast *forecast;
    GHashTable *begun;         /* by index: its link in `pending`, or NULL once it is reported */
    GHashTable *units;         /* of those */
    GQueue pending, suggested; /* indexes, oldest first */
    size_t reported;
    size_t first_free; /* all of the domain's list before this place has been begun */

    /* As of the last survey. */
    GArray *candidates; /* best first */
    GHashTable *seen;   /* their indexes */
    size_t surveyed_reported, surveyed_begun;
};

struct ks_search *ks_search_create(const struct ks_domain *domain, size_t shapes, int64_t seed)
{
    struct ks_search *search = g_new(struct ks_search, 1);
    struct ks_traits *traits = ks_traits_create(domain->space);
    const guint32 words[] = {(guint32)seed, (guint32)(seed >> 32)};

    *search = (struct ks_search){.domain = *domain,
                                 .shapes = shapes,
                                 .random = g_rand_new_with_seed_array(words, G_N_ELEMENTS(words)),
                                 .traits = traits,
                                 .forecast = ks_forecast_create(traits, shapes),
                                 .begun = g_hash_table_new(NULL, NULL),
                                 .units = g_hash_table_new(NULL, NULL),
                                 .candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate)),
                                 .seen = g_hash_table_new(NULL, NULL)};
    return search;
}

void ks_search_destroy(struct ks_search *search)
{
    if (!search)
        return;
    g_rand_free(search->random);
    ks_forecast_destroy(search->forecast);
    ks_traits_destroy(search->traits);
    g_hash_table_unref(search->begun);
    g_hash_table_unref(search->units);
    g_queue_clear(&search->pending);
    g_queue_clear(&search->suggested);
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

static void consider(struct ks_search *search, int64_t index)
{
    if (has(search->begun, index) || !g_hash_table_add(search->seen, GSIZE_TO_POINTER(index)))
        return;
    double doubt = DOUBT * DOUBT_FADES / (DOUBT_FADES + (double)search->reported);
    struct candidate candidate = {index, exp(-doubt * ks_traits_oddities(search->traits, index))};

    if (has(search->units, ks_space_unit(search->domain.space, index)))
        candidate.appeal *= BUILT_BONUS;
    /* The largest of these is a draw in proportion to appeal. */
    if (search->reported < BLIND)
        candidate.appeal /= -log(g_rand_double(search->random));
    g_array_append_val(search->candidates, candidate);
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

    return a->worth != b->worth ? (a->worth < b->worth) - (a->worth > b->worth)
                                : (a->index > b->index) - (a->index < b->index);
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
    bool is_small = !domain->has_more && domain->count <= SAMPLED;

    for (size_t i = 0; i < (is_small ? domain->count : SAMPLED); i++)
        consider(search, is_small ? domain->listed[i] : ks_domain_sample(domain, search->random));
    /* Chance seldom finds the last few. */
    while (search->first_free < domain->count &&
           has(search->begun, domain->listed[search->first_free]))
        search->first_free++;
    for (size_t i = search->first_free;
         i < domain->count && search->candidates->len < KS_MAX_EXPECTED; i++)
        consider(search, domain->listed[i]);
}

/* Learn, and find candidates afresh: around the fastest, among the last survey's best, at random,
 * and then around the most promising of those. The cost does not depend on the space's size. */
static void survey(struct ks_search *search)
{
    int64_t leaders[MAX_LEADERS], kept[KEPT];
    size_t leader_count = ks_forecast_learn(search->forecast, leaders,
                                            MIN(LEADERS + search->shapes - 1, MAX_LEADERS));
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
    consider_sample(search);

    size_t judged = search->candidates->len;
    judge(search, 0, judged);
    for (size_t i = 0; i < MIN(judged, CLIMBERS) && search->reported >= BLIND; i++)
        consider_neighbours(search, candidate_at(search, i)->index);
    judge(search, judged, search->candidates->len);
    g_array_set_size(search->candidates, MIN(search->candidates->len, SHORTLIST));
    search->surveyed_reported = search->reported;
    search->surveyed_begun = g_hash_table_size(search->begun);
}

/* The more is known, the less one more result changes. */
static bool needs_survey(const struct ks_search *search)
{
    return !search->candidates->len ||
           search->reported > search->surveyed_reported + search->surveyed_reported / 32 ||
           g_hash_table_size(search->begun) >= search->surveyed_begun + KS_MAX_EXPECTED / 2;
}

static int64_t choose(struct ks_search *search)
{
    while (search->suggested.length) {
        int64_t index = (int64_t)GPOINTER_TO_SIZE(g_queue_pop_head(&search->suggested));

        if (!has(search->begun, index))
            return index;
    }
    if (needs_survey(search))
        survey(search);
    if (!search->candidates->len)
        return -1;
    /* Worth only falls, so one that leads when freshly judged is the best. */
    for (int i = 0;
         i < MAX_REVIEWS && candidate_at(search, 0)->judged != g_hash_table_size(search->begun);
         i++)
        judge(search, 0, MIN(search->candidates->len, KS_BLOCK));
    return candidate_at(search, 0)->index;
}

bool ks_search_suggest(struct ks_search *search, int64_t index)
{
    if (!ks_domain_has(&search->domain, index) ||
        g_queue_find(&search->suggested, GSIZE_TO_POINTER(index)))
        return false;
    g_queue_push_tail(&search->suggested, GSIZE_TO_POINTER(index));
    return true;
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
    if (!needs_survey(search))
        ks_forecast_expect(search->forecast, index);
}

void ks_search_report(struct ks_search *search, int64_t index, const double *times)
{
    GList *link = g_hash_table_lookup(search->begun, GSIZE_TO_POINTER(index));

    g_assert(link);
    g_queue_delete_link(&search->pending, link);
    g_hash_table_insert(search->begun, GSIZE_TO_POINTER(index), NULL);
    ks_forecast_note(search->forecast, index, times);
    search->reported++;
}
