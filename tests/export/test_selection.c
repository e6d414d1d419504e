#include <math.h>

#include "export/selection.h"
#include "tests/support/testing.h"

#define UNSERVED 1e6

static GPtrArray *invent_bids(GRand *random, guint candidates, guint shapes, double density)
{
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

    for (guint i = 0; i < candidates; i++) {
        GArray *bids = g_array_sized_new(FALSE, FALSE, sizeof(struct ks_bid), 1);

        for (guint shape = 0; shape < shapes; shape++) {
            struct ks_bid bid = {shape, g_rand_int_range(random, 10, 100)};

            if (g_rand_double(random) < density)
                g_array_append_val(bids, bid);
        }
        g_ptr_array_add(all, bids);
    }
    return all;
}

static double cost_of(const GPtrArray *all, guint shapes, const bool *chosen)
{
    double total = 0;

    for (guint shape = 0; shape < shapes; shape++) {
        double least = UNSERVED;

        for (guint i = 0; i < all->len; i++) {
            const GArray *bids = all->pdata[i];

            for (guint j = 0; chosen[i] && j < bids->len; j++)
                if (g_array_index(bids, struct ks_bid, j).shape == shape)
                    least = fmin(least, g_array_index(bids, struct ks_bid, j).cost);
        }
        total += least;
    }
    return total;
}

static void a_small_choice_is_the_best_of_all(void **state)
{
    enum { CANDIDATES = 8, SHAPES = 9 };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);

    for (guint round = 0; round < 100; round++) {
        g_autoptr(GPtrArray) bids = invent_bids(random, CANDIDATES, SHAPES, round % 2 ? 1 : 0.3);
        bool chosen[CANDIDATES] = {false}, tried[CANDIDATES];
        int most = 1 + (int)round % 9, count = 0;
        double least = INFINITY;

        assert_true(ks_select(bids, SHAPES, most, chosen));
        for (unsigned set = 0; set < 1 << CANDIDATES; set++) {
            for (int i = 0; i < CANDIDATES; i++)
                tried[i] = set >> i & 1;
            if (__builtin_popcount(set) <= most)
                least = fmin(least, cost_of(bids, SHAPES, tried));
        }
        for (int i = 0; i < CANDIDATES; i++)
            count += chosen[i];
        assert_in_range(count, 1, most);
        assert_float_equal(cost_of(bids, SHAPES, chosen), least, 0);
    }
}

/* An all-rounder is the best first choice, and a swap must throw it out for the specialists. */
static void a_large_choice_swaps_its_way_past_a_greedy_start(void **state)
{
    enum { CANDIDATES = 400, SHAPES = 60, MOST = 6 };
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autoptr(GPtrArray) bids = invent_bids(random, CANDIDATES, SHAPES, 1);
    bool chosen[CANDIDATES] = {false};

    for (guint shape = 0; shape < SHAPES; shape++) {
        g_array_index((GArray *)bids->pdata[0], struct ks_bid, shape).cost = 5;
        g_array_index((GArray *)bids->pdata[100 + shape % MOST], struct ks_bid, shape).cost = 1;
    }
    assert_false(ks_select(bids, SHAPES, MOST, chosen));
    assert_float_equal(cost_of(bids, SHAPES, chosen), SHAPES, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_choice_is_the_best_of_all),
        cmocka_unit_test(a_large_choice_swaps_its_way_past_a_greedy_start),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
