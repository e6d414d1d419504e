#include "store/merge.h"
#include "tests/report/fixture.h"
#include "util/file.h"
#include "util/hash.h"

/* Two stores that are filled by hand, and their merge. */
struct pair {
    struct fixture *a, *b, merged;
};

static int setup(void **state)
{
    struct pair *pair = *state = g_new0(struct pair, 1);

    return fixture_setup((void **)&pair->a) | fixture_setup((void **)&pair->b);
}

static int teardown(void **state)
{
    struct pair *pair = *state;

    fixture_teardown((void **)&pair->a);
    fixture_teardown((void **)&pair->b);
    ks_store_close(pair->merged.store);
    cJSON_Delete(pair->merged.json);
    g_free(pair);
    return 0;
}

static struct fixture *merge(struct pair *pair, bool backwards)
{
    const char *folders[3] = {NULL};
    struct ks_error err;

    for (int i = 0; i < 2; i++) {
        struct ks_store *store = (i == backwards ? pair->a : pair->b)->store;

        assert_succeeds(ks_store_commit(store, &err), err);
        folders[i] = *ks_store_folders(store);
    }
    ks_store_close(pair->merged.store);
    pair->merged.store = ks_store_merge(folders, &err);
    if (!pair->merged.store)
        fail_msg("%s", err.text);
    report_json(&pair->merged);
    return &pair->merged;
}

struct made {
    int64_t instance;
    double time_us; /* or else `status` */
    int64_t finals;
    enum ks_status status;
};

static void fill(struct fixture *fixture, const char *shape, const struct made *results)
{
    add_ranking(fixture, scale_family(""), &test_gpu, shape);
    for (; results->instance; results++)
        if (results->status == KS_OK)
            add_time(fixture, results->instance, results->time_us, 0.01, results->finals);
        else
            add_failure(fixture, results->instance, results->status, "cause", "");
}

static void each_result_stands_once_whatever_the_order(void **state)
{
    static const struct {
        struct made a[4], b[4];
        const char *instances, *times, *finalists, *state;
    } cases[] = {
        /* The finals with the faster winner lead. */
        {{{1, 10, 2}, {2, 11, 2}},
         {{1, 10.5, 2}, {2, 10.2, 2}},
         "1 2",
         "10 11",
         "true true",
         "\"final\""},
        /* The other's winner was timed, and lost, in the leading store. */
        {{{1, 10, 2}, {2, 15}},
         {{2, 14, 2}, {3, 20}},
         "1 2 3",
         "10 15 20",
         "true false false",
         "\"final\""},
        /* Two searches whose winners never met. */
        {{{1, 10, 2}}, {{2, 10.1, 2}}, "1 2", "10 10.1", "true false", "\"provisional\""},
        /* A time from outside any finals does not win. */
        {{{1, 10, 2}}, {{2, 9}}, "1 2", "10 9", "true false", "\"provisional\""},
        /* What was wrong anywhere is wrong. */
        {{{1, 10, 2}, {2, 12, 2}},
         {{1, .status = KS_WRONG}, {2, 11, 2}},
         "2 1",
         "11 null",
         "true false",
         "\"final\""},
        {{{1, 10, 2}, {2, 12, 2}},
         {{1, .status = KS_CRASH}},
         "2 1",
         "12 null",
         "true false",
         "\"final\""},
        /* A timeout depends on the limit. */
        {{{1, 10, 2}, {2, .status = KS_TIMEOUT}},
         {{1, 11, 2}, {2, 500}},
         "1 2",
         "10 500",
         "true false",
         "\"final\""},
        {{{1, .status = KS_SKIPPED}},
         {{1, .status = KS_TIMEOUT}},
         "1",
         "null",
         "false",
         "\"final\""},
        {{{0}}, {{0}}, "", "", "", "\"final\""},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct pair *pair;

        assert_int_equal(setup((void **)&pair), 0);
        fill(pair->a, "{\"n\":1000000}", cases[i].a);
        fill(pair->b, "{\"n\":1000000}", cases[i].b);
        for (int backwards = 0; backwards < 2; backwards++) {
            struct fixture *merged = merge(pair, backwards);

            assert_string_equal(json_at(merged, "rankings.1"), "(missing)");
            assert_string_equal(json_column(merged, "instance"), cases[i].instances);
            assert_string_equal(json_column(merged, "time_us"), cases[i].times);
            assert_string_equal(json_column(merged, "finalist"), cases[i].finalists);
            assert_string_equal(json_at(merged, "rankings.0.state"), cases[i].state);
        }
        teardown((void **)&pair);
    }
}

static void what_passed_on_a_shape_that_failed_cannot_win(void **state)
{
    struct pair *pair = *state;

    fill(pair->a, "{\"n\":1}", (struct made[]){{2, 20}, {0}});
    fill(pair->b, "{\"n\":1}", (struct made[]){{1, 10}, {2, 11}, {0}});
    set_standing(pair->b, (struct ks_standing){KS_STAGE_SETTLED, .failure = "they disagree\nwhy"});
    for (int backwards = 0; backwards < 2; backwards++) {
        struct fixture *merged = merge(pair, backwards);

        assert_string_equal(json_column(merged, "time_us"), "20 null");
        assert_string_equal(json_at(merged, "rankings.0.results.1.cause"), "\"they disagree\"");
    }
}

static void models_shapes_and_compilers_stay_apart(void **state)
{
    static const struct made one[] = {{1, 10, 2}, {0}};
    struct pair *pair = *state;
    struct ks_model other = test_gpu;

    other.units = 114;
    fill(pair->a, "{\"n\":1}", one);
    fill(pair->b, "{\"n\":2}", one);
    add_ranking(pair->b, scale_family(""), &other, "{\"n\":1}");
    add_time(pair->b, 2, 5, 0, 2);
    pair->b->compiler = "cc 2.0";
    fill(pair->b, "{\"n\":1}", one);

    struct fixture *merged = merge(pair, false);
    assert_int_equal(merged->summary.rankings, 4);
    assert_string_equal(json_column(merged, "instance"), "1");
    assert_string_equal(json_at(merged, "rankings.1.shape"), "{\"n\":2}");
    assert_string_equal(json_at(merged, "rankings.2.compiler"), "\"cc 2.0\"");
    assert_string_equal(json_at(merged, "rankings.3.units"), "114");
    assert_string_equal(json_at(merged, "rankings.3.results.0.worker"), "\"node7\"");
    assert_contains(json_at(merged, "rankings.0.results.0.reproduce"),
                    test_format("%s %s --row", *ks_store_folders(pair->a->store),
                                *ks_store_folders(pair->b->store)));
    assert_contains(report_as(merged, "text"), "4 results in 4 rankings");
    assert_contains(report_as(merged, "csv"), ",114,");
    assert_contains(report_as(merged, "t4"), "\"ksweep.ranking\":3");
}

static struct ks_hash hash_of_store(const char *folder)
{
    size_t size;
    g_autofree char *bytes =
        ks_file_read(test_format("%s/ksweep.db", folder), 1 << 30, &size, NULL);

    return ks_hash_of(bytes, size);
}

static void the_stores_are_left_as_they_are(void **state)
{
    struct pair *pair = *state;
    const char *folder = test_format("%s", *ks_store_folders(pair->a->store));
    struct ks_error err;

    fill(pair->a, "{\"n\":1}", (struct made[]){{1, 10, 2}, {0}});
    assert_succeeds(ks_store_commit(pair->a->store, &err), err);
    g_clear_pointer(&pair->a->store, ks_store_close);
    struct ks_hash before = hash_of_store(folder);

    pair->merged.store = ks_store_merge((const char *[]){folder, folder, NULL}, &err);
    assert_contains(report_as(&pair->merged, "text"), "1 result in 1 ranking");
    assert_string_equal(hash_of_store(folder).hex, before.hex);
    assert_null(ks_store_merge((const char *[]){folder, test_folder(), NULL}, &err));
    assert_contains(err.text, "there is no store in");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_result_stands_once_whatever_the_order),
        cmocka_unit_test_setup_teardown(what_passed_on_a_shape_that_failed_cannot_win, setup,
                                        teardown),
        cmocka_unit_test_setup_teardown(models_shapes_and_compilers_stay_apart, setup, teardown),
        cmocka_unit_test_setup_teardown(the_stores_are_left_as_they_are, setup, teardown),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
