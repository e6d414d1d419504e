#include "export/selection.h"

#include <math.h>

#define MOST_EXACT_STEPS 3e8 /* about half a second */
#define MOST_PASSES 20

struct selection {
    const GPtrArray *bids;
    guint shape_count;
    guint *picks, count;
};

static const struct ks_bid *first_bid(const struct selection *selection, guint candidate,
                                      const struct ks_bid **end)
{
    const GArray *bids = selection->bids->pdata[candidate];

    *end = &g_array_index(bids, struct ks_bid, bids->len);
    return &g_array_index(bids, struct ks_bid, 0);
}

/* What adding the candidate would take off `costs`. Serving a further shape counts for more
 * than any cost. */
struct saving {
    guint served;
    double cost;
};

static struct saving saving_of(const struct selection *selection, guint candidate,
                               const double *costs)
{
    struct saving saving = {0};

    for (const struct ks_bid *end, *bid = first_bid(selection, candidate, &end); bid < end; bid++) {
        bool is_new = isinf(costs[bid->shape]);

        saving.served += is_new;
        saving.cost += is_new ? -bid->cost : fmax(costs[bid->shape] - bid->cost, 0);
    }
    return saving;
}

static bool saves_more(struct saving a, struct saving b)
{
    return a.served != b.served ? a.served > b.served : a.cost > b.cost;
}

static void lower(const struct selection *selection, guint candidate, double *costs)
{
    for (const struct ks_bid *end, *bid = first_bid(selection, candidate, &end); bid < end; bid++)
        costs[bid->shape] = fmin(costs[bid->shape], bid->cost);
}

/* Each shape's cost with all picks but one. */
static void cost_without(const struct selection *selection, guint left_out, double *costs)
{
    for (guint shape = 0; shape < selection->shape_count; shape++)
        costs[shape] = INFINITY;
    for (guint i = 0; i < selection->count; i++)
        if (i != left_out)
            lower(selection, selection->picks[i], costs);
}

/* Put the best candidate in this place, given the others. Returns whether that is a new one. */
static bool improve(struct selection *selection, guint place, double *costs)
{
    guint *pick = &selection->picks[place], before = *pick;

    cost_without(selection, place, costs);
    struct saving best = saving_of(selection, *pick, costs);

    for (guint candidate = 0; candidate < selection->bids->len; candidate++) {
        struct saving saving = saving_of(selection, candidate, costs);

        if (saves_more(saving, best)) {
            best = saving;
            *pick = candidate;
        }
    }
    return *pick != before;
}

static void search_greedily(struct selection *selection, guint most)
{
    g_autofree double *costs = g_new(double, selection->shape_count);
    bool has_changed = true;

    while (selection->count < most)
        improve(selection, selection->count++, costs);
    for (int pass = 0; pass < MOST_PASSES && has_changed; pass++) {
        has_changed = false;
        for (guint place = 0; place < most; place++)
            has_changed |= improve(selection, place, costs);
    }
}

struct trial {
    guint *picks;
    struct saving best;
};

/* Try every way to fill the places from `place` on with candidates from `first` on. */
static void try_all(struct selection *selection, struct trial *trial, guint place, guint first,
                    const double *costs, struct saving so_far)
{
    guint left = selection->count - place - 1;
    g_autofree double *lowered = left ? g_new(double, selection->shape_count) : NULL;

    for (guint candidate = first; candidate + left < selection->bids->len; candidate++) {
        struct saving saving = saving_of(selection, candidate, costs);

        saving = (struct saving){so_far.served + saving.served, so_far.cost + saving.cost};
        trial->picks[place] = candidate;
        if (left) {
            memcpy(lowered, costs, selection->shape_count * sizeof *costs);
            lower(selection, candidate, lowered);
            try_all(selection, trial, place + 1, candidate + 1, lowered, saving);
        } else if (saves_more(saving, trial->best)) {
            trial->best = saving;
            memcpy(selection->picks, trial->picks, selection->count * sizeof *trial->picks);
        }
    }
}

/* On the way to each choice of `most`, the smaller ones that can grow into it are visited. */
static bool is_small(const struct selection *selection, guint most)
{
    double steps = selection->shape_count;

    for (guint i = 0; i < most; i++)
        steps *= (double)(selection->bids->len + 1 - i) / (i + 1);
    return steps <= MOST_EXACT_STEPS;
}

static void search_exactly(struct selection *selection, guint most)
{
    g_autofree double *costs = g_new(double, selection->shape_count);
    g_autofree guint *picks = g_new(guint, most);

    cost_without(selection, 0, costs);
    selection->count = most;
    try_all(selection, &(struct trial){picks}, 0, 0, costs, (struct saving){0});
}

bool ks_select(const GPtrArray *bids, guint shape_count, guint most, bool *chosen)
{
    most = MIN(most, bids->len);
    g_autofree guint *picks = g_new0(guint, most);
    struct selection selection = {bids, shape_count, picks};
    bool is_exact = most == 1 || is_small(&selection, most);

    if (most)
        (is_exact ? search_exactly : search_greedily)(&selection, most);
    for (guint i = 0; i < most; i++)
        chosen[picks[i]] = true;
    return is_exact;
}
