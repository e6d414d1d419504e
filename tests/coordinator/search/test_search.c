#include <math.h>

#include "coordinator/search/search.h"
#include "generator/space_sample.h"
#include "tests/support/testing.h"

#define MOST_LISTED 100000
#define ONE_TO(n) "{min: 1, max: " #n "}"
#define SIDES "a: " ONE_TO(20) ", b: " ONE_TO(20) ", c: " ONE_TO(20)
#define CUBE "parameters: {" SIDES "}"

typedef struct {
    struct ks_family *family;
    GArray *listed;
    struct ks_domain domain;
    struct ks_sweep_shape items[2];
    bool (*supports)(const void *self, size_t shape, int64_t index);
    const GArray *earlier;
} terrain;

static void terrain_free(terrain *self)
{
    ks_family_destroy(self->family);
    g_array_unref(self->listed);
    g_free(self);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(terrain, terrain_free)

static bool collect(void *listed, int64_t index)
{
    return g_array_append_val((GArray *)listed, index)->len < MOST_LISTED;
}

static terrain *terrain_of(const char *keys)
{
    static const struct ks_file source = {"f.c", {"", 0}};
    const char *document = test_format("{name: f, source: f.c, entry: f, dims: [], %s, arguments: "
                                       "[{name: y, type: fp32, shape: [1], role: out}]}",
                                       keys);
    terrain *self = g_new0(terrain, 1);
    struct ks_target target;
    struct ks_error err;

    assert_succeeds(ks_target_parse("generic", &target, &err), err);
    if (!(self->family = ks_family_open(&(struct ks_spec){document, &source, 1}, &target, &err)))
        fail_msg("%s", err.text);
    self->listed = g_array_new(FALSE, FALSE, sizeof(int64_t));
    assert_succeeds(ks_space_walk(ks_family_space(self->family), collect, self->listed, &err), err);
    self->domain = (struct ks_domain){ks_family_space(self->family), (void *)self->listed->data,
                                      self->listed->len, self->listed->len == MOST_LISTED};
    self->items[0] = (struct ks_sweep_shape){"{}", .weight = 1};
    self->items[1] = (struct ks_sweep_shape){"{\"n\":2}", .weight = 1};
    return self;
}

static struct ks_search *search_of(const terrain *self, size_t shapes, guint budget, int64_t seed)
{
    const struct ks_sweep sweep = {.name = "f", .shapes = self->items, .shape_count = shapes};

    return ks_search_create(&self->domain,
                            &(struct ks_shapes){self->items, shapes, self->supports, self},
                            ks_lore_create(self->earlier, &sweep, &self->domain, budget), seed);
}

/* 1 where every number is `peak`, and more with the distance from there. */
static double bowl_us(const terrain *self, int64_t index, double peak)
{
    size_t count;
    struct ks_value values[KS_MAX_PARAMETERS];
    double us = 1;

    ks_space_parameters(self->domain.space, &count);
    ks_space_values(self->domain.space, index, values);
    for (size_t i = 0; i < count; i++)
        if (ks_value_is_number(values[i]))
            us += fabs(log(ks_value_real(values[i]) / peak)) / 2;
    return us;
}

/* Keep four under way. Each shape has a bowl of its own, and `best_us` gets its least time. */
static GArray *descend(const terrain *self, int64_t seed, guint budget, const double *peaks,
                       size_t shapes, double *best_us)
{
    g_autoptr(ks_search) search = search_of(self, shapes, budget, seed);
    GArray *tried = g_array_new(FALSE, FALSE, sizeof(int64_t));

    for (guint reported = 0; reported < budget; reported++) {
        double times[2];

        while (tried->len < MIN(reported + 4, budget)) {
            int64_t index = ks_search_next(search);

            assert_true(ks_space_has(self->domain.space, index));
            g_array_append_val(tried, index);
        }
        int64_t oldest = g_array_index(tried, int64_t, reported);
        for (size_t shape = 0; shape < shapes; shape++) {
            times[shape] = bowl_us(self, oldest, peaks[shape]);
            best_us[shape] = reported ? fmin(best_us[shape], times[shape]) : times[shape];
        }
        ks_search_report(search, oldest, times);
    }
    return tried;
}

static void it_finds_the_best_of_8000_within_120(void **state)
{
    g_autoptr(terrain) cube = terrain_of(CUBE);

    /* At 13, the preference for powers of two has to be overcome. */
    for (int peak = 4; peak <= 13; peak += 9) {
        double best_us;

        g_array_unref(descend(cube, 1, 120, &(double){peak}, 1, &best_us));
        assert_float_equal(best_us, 1, 0);
    }
}

static void each_shape_gets_its_own_best(void **state)
{
    g_autoptr(terrain) cube = terrain_of(CUBE);
    double best_us[2];

    g_array_unref(descend(cube, 1, 80, (const double[]){2, 16}, 2, best_us));
    assert_float_equal(best_us[0], 1, 0);
    assert_float_equal(best_us[1], 1, 0);
}

static void one_seed_gives_one_order(void **state)
{
    g_autoptr(terrain) cube = terrain_of(CUBE);
    double best_us, peak = 6;
    g_autoptr(GArray) first = descend(cube, 5, 40, &peak, 1, &best_us);
    g_autoptr(GArray) again = descend(cube, 5, 40, &peak, 1, &best_us);
    g_autoptr(GArray) other = descend(cube, 5 + (INT64_C(1) << 32), 40, &peak, 1, &best_us);

    assert_memory_equal(first->data, again->data, 40 * sizeof(int64_t));
    assert_memory_not_equal(first->data, other->data, 40 * sizeof(int64_t));
}

static void it_finds_the_best_of_a_billion_and_keeps_the_constraints(void **state)
{
    g_autoptr(terrain) vast = terrain_of(
        "parameters: {a: " ONE_TO(40) ", b: " ONE_TO(40) ", c: " ONE_TO(40) ", d: " ONE_TO(
            40) ", e: " ONE_TO(40) ", f: " ONE_TO(40) "}, constraints: [a <= b, (e + f) % 2 == 0]");
    double best_us;

    assert_true(vast->domain.has_more);
    g_array_unref(descend(vast, 1, 150, &(double){8}, 1, &best_us));
    assert_float_equal(best_us, 1, 0);
}

static void sampling_finds_one_instance_in_a_million(void **state)
{
    g_autoptr(terrain) thin = terrain_of(
        "parameters: {a: " ONE_TO(32) ", b: " ONE_TO(32) ", c: " ONE_TO(32) ", d: " ONE_TO(
            32) ", e: " ONE_TO(32) "}, constraints: [a == b, b == c, c == d, d == e]");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);

    for (int i = 0; i < 500; i++) {
        int64_t index = ks_space_sample(thin->domain.space, random);

        assert_true(index == -1 || ks_domain_has(&thin->domain, index));
        if (index >= 0)
            g_hash_table_add(found, GSIZE_TO_POINTER(index));
    }
    assert_int_equal(g_hash_table_size(found), 32);
}

static void every_instance_comes_once_and_then_none(void **state)
{
    static const struct {
        const char *keys;
        guint count;
        double us; /* of every instance; below 0 if none is ever reported */
    } cases[] = {
        {"description: no parameters", 1, 1},
        {"parameters: {a: [x, y, z], b: [true, false], c: [-2, 0, 0.5], d: [7]}", 18, 1},
        {"parameters: {a: " ONE_TO(10) ", b: " ONE_TO(10) "}, constraints: [a < b]", 45, 0},
        {"parameters: {a: " ONE_TO(300) "}", 300, -1},
        {"parameters: {a: " ONE_TO(50) ", b: " ONE_TO(44) "}", 2200, 1},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(terrain) small = terrain_of(cases[i].keys);
        g_autoptr(ks_search) search = search_of(small, 1, 0, 1);
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

        for (int64_t index; (index = ks_search_next(search)) >= 0;) {
            assert_true(g_hash_table_add(seen, GSIZE_TO_POINTER(index)));
            if (cases[i].us >= 0)
                ks_search_report(search, index, &cases[i].us);
        }
        assert_int_equal(g_hash_table_size(seen), cases[i].count);
    }
}

/* How many choices of a, b and c it tries, beside a last parameter with four values. */
static guint count_cubes(const char *keys)
{
    g_autoptr(terrain) self = terrain_of(keys);
    g_autoptr(GHashTable) cubes = g_hash_table_new(NULL, NULL);
    double best_us;
    g_autoptr(GArray) tried = descend(self, 1, 60, &(double){4}, 1, &best_us);

    for (guint i = 0; i < tried->len; i++)
        g_hash_table_add(cubes, GSIZE_TO_POINTER(g_array_index(tried, int64_t, i) / 4));
    return g_hash_table_size(cubes);
}

static void it_prefers_what_is_already_compiled(void **state)
{
    guint apart = count_cubes("parameters: {" SIDES ", r: [2, 3, 4, 6]}");
    guint shared = count_cubes(CUBE ", runtime_parameters: {r: [2, 3, 4, 6]}");

    /* Nothing else tells these two searches apart. */
    assert_true(shared < apart);
}

static void sizes_that_divide_a_shape_go_before_other_odd_ones(void **state)
{
    static const struct {
        const char *shape;
        int64_t index; /* of the size */
    } cases[] = {{"{\"m\":0,\"n\":6144}", 0}, {"{\"n\":28672}", 2}, {"{\"n\":1408}", 3}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(terrain) self = terrain_of("parameters: {size: [48, 80, 112, 176, 256]}");
        int firsts = 0;

        self->items[1].json = cases[i].shape;
        for (int64_t seed = 0; seed < 20; seed++) {
            g_autoptr(ks_search) search = search_of(self, 2, 0, seed);

            ks_search_begin(search, 4);
            firsts += ks_search_next(search) == cases[i].index;
        }
        assert_in_range(firsts, 17, 20);
    }
}

static void earlier_winners_go_first_in_the_new_space(void **state)
{
    g_autoptr(terrain) old = terrain_of("parameters: {b: [3, 100], gone: [x], a: [1, 7]}");
    g_autoptr(terrain) cube = terrain_of(CUBE ", constraints: [a + b != 4]");
    g_autoptr(GArray) earlier = g_array_new(FALSE, FALSE, sizeof(struct ks_earlier));
    const int64_t all[] = {0, 1, 2, 3};
    const struct ks_earlier rankings[] = {
        {"other", "{}", old->domain.space, all, (double[]){9, 9, 1, 9}, 4},
        {"f", "{\"n\":1}", old->domain.space, all, (double[]){1, 2, 0, 0}, 4},
        {"f", "{}", old->domain.space, all, (double[]){0, 2, 0, 1}, 4},
    };

    cube->earlier = g_array_append_vals(earlier, rankings, G_N_ELEMENTS(rankings));
    g_autoptr(ks_search) search = search_of(cube, 1, 100, 1);
    assert_int_equal(ks_search_next(search), 6 * 400 + 19 * 20); /* a=7 b=20 c=1 */
    assert_int_equal(ks_search_next(search), 6 * 400 + 2 * 20);  /* a=7 b=3 c=1 */
}

/* Its own winner takes 1.25 here. */
static void an_earlier_ranking_with_another_winner_trains_the_model(void **state)
{
    g_autoptr(terrain) cube = terrain_of(CUBE);
    g_autoptr(GArray) earlier = g_array_new(FALSE, FALSE, sizeof(struct ks_earlier));
    g_autofree double *times = g_new(double, cube->domain.count);
    double alone_us, taught_us, peak = 13;

    for (size_t i = 0; i < cube->domain.count; i++)
        times[i] = 50 * bowl_us(cube, cube->domain.listed[i], 11);
    g_array_unref(descend(cube, 1, 24, &peak, 1, &alone_us));
    cube->earlier =
        g_array_append_vals(earlier,
                            &(struct ks_earlier){"f", "{\"n\":9}", cube->domain.space,
                                                 cube->domain.listed, times, cube->domain.count},
                            1);
    g_array_unref(descend(cube, 1, 24, &peak, 1, &taught_us));
    assert_true(taught_us < 1.1 && alone_us > 1.15);
}

static void weights_steer_it_to_the_shape_that_matters(void **state)
{
    g_autoptr(terrain) cube = terrain_of(CUBE);
    const double peaks[] = {2, 16};

    for (int heavy = 0; heavy < 2; heavy++) {
        double best_us[2];
        int near = 0;

        cube->items[heavy].weight = 1000;
        cube->items[!heavy].weight = 1;
        g_autoptr(GArray) tried = descend(cube, 1, 40, peaks, 2, best_us);
        for (guint i = 0; i < tried->len; i++) {
            int64_t index = g_array_index(tried, int64_t, i);

            near += bowl_us(cube, index, peaks[heavy]) < bowl_us(cube, index, peaks[!heavy]);
        }
        assert_float_equal(best_us[heavy], 1, 0);
        assert_in_range(near, 26, 40);
    }
}

/* The first shape supports one instance in a hundred, and the second just one. */
static bool supports_few(const void *self, size_t shape, int64_t index)
{
    return shape ? index == 7777 : index % 100 == 3;
}

static void every_shape_is_served_first_and_the_unsupported_come_last(void **state)
{
    static const char *const spaces[] = {
        CUBE, "parameters: {" SIDES ", d: " ONE_TO(12) "}", /* too long to narrow at once */
        "parameters: {" SIDES ", d: " ONE_TO(1000) "}"};

    for (size_t i = 0; i < G_N_ELEMENTS(spaces); i++) {
        g_autoptr(terrain) self = terrain_of(spaces[i]);

        self->supports = supports_few;
        g_autoptr(ks_search) search = search_of(self, 2, 0, 1);
        for (int tried = 0, served = 0; tried < 81; tried++) {
            int64_t index = ks_search_next(search);

            assert_true(supports_few(self, 0, index) || supports_few(self, 1, index));
            served += index == 7777;
            assert_true(served == 1 || tried == 0);
            ks_search_report(search, index, (const double[]){1, 1});
        }
        if (self->domain.count > 8000)
            continue;
        for (int left = 8000 - 81; left > 0; left--)
            assert_true(ks_search_next(search) >= 0);
        assert_int_equal(ks_search_next(search), -1);
    }
}

static void the_heaviest_shape_is_served_first(void **state)
{
    for (size_t heavy = 0; heavy < 2; heavy++) {
        g_autoptr(terrain) self = terrain_of("parameters: {" SIDES ", d: " ONE_TO(12) "}");

        self->supports = supports_few;
        self->items[heavy].weight = 3;
        self->items[!heavy].weight = 0;
        g_autoptr(ks_search) search = search_of(self, 2, 0, 1);
        assert_true(supports_few(self, heavy, ks_search_next(search)));
        assert_true(supports_few(self, !heavy, ks_search_next(search)));
    }
}

static void an_earlier_result_of_the_instance_itself_counts_first(void **state)
{
    g_autoptr(terrain) old = terrain_of("parameters: {a: [128, 256, x], b: [1, 2, 3]}");
    g_autoptr(terrain) narrowed = terrain_of("parameters: {a: [128, 64], b: [1, 2, 3]}");
    g_autoptr(GArray) earlier = g_array_new(FALSE, FALSE, sizeof(struct ks_earlier));
    double times[] = {9, 5, 0, 1, 8, 2, 1, 1, 1};

    narrowed->earlier = g_array_append_vals(
        earlier, &(struct ks_earlier){"f", "{}", old->domain.space, old->domain.listed, times, 9},
        1);
    g_autoptr(ks_search) search = search_of(narrowed, 1, 6, 1);
    assert_int_equal(ks_search_next(search), 1);
}

static void a_shape_with_nothing_to_gain_does_not_distract_it(void **state)
{
    static const struct {
        double least_us, most_us; /* on that shape; 0 is a failure */
    } cases[] = {{0, 0}, {3, 3}, {3, 3.06}};
    g_autoptr(terrain) cube = terrain_of(CUBE);

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(ks_search) search = search_of(cube, 2, 0, 1);
        g_autoptr(GRand) random = g_rand_new_with_seed(1);
        double times[2] = {INFINITY};

        for (int tried = 0; times[0] > 1; tried++) {
            int64_t index = ks_search_next(search);

            assert_in_range(tried, 0, 120);
            times[0] = bowl_us(cube, index, 13);
            times[1] = g_rand_double_range(random, cases[i].least_us, cases[i].most_us);
            ks_search_report(search, index, times);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_the_best_of_8000_within_120),
        cmocka_unit_test(each_shape_gets_its_own_best),
        cmocka_unit_test(one_seed_gives_one_order),
        cmocka_unit_test(it_finds_the_best_of_a_billion_and_keeps_the_constraints),
        cmocka_unit_test(sampling_finds_one_instance_in_a_million),
        cmocka_unit_test(every_instance_comes_once_and_then_none),
        cmocka_unit_test(it_prefers_what_is_already_compiled),
        cmocka_unit_test(sizes_that_divide_a_shape_go_before_other_odd_ones),
        cmocka_unit_test(earlier_winners_go_first_in_the_new_space),
        cmocka_unit_test(an_earlier_ranking_with_another_winner_trains_the_model),
        cmocka_unit_test(weights_steer_it_to_the_shape_that_matters),
        cmocka_unit_test(every_shape_is_served_first_and_the_unsupported_come_last),
        cmocka_unit_test(the_heaviest_shape_is_served_first),
        cmocka_unit_test(an_earlier_result_of_the_instance_itself_counts_first),
        cmocka_unit_test(a_shape_with_nothing_to_gain_does_not_distract_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
