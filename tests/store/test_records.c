/* What is written comes back. */
#include <inttypes.h>
#include <math.h>

#include "tests/store/fixture.h"
#include "util/hash.h"
#include "util/intern.h"

static int describe_result(void *text, const struct ks_measurement *m)
{
    const struct ks_outcome *o = &m->outcome;

    g_string_append_printf(text,
                           "%" PRId64 " %s [%s] [%s] %g %g %g %" PRId64 " %g %" PRId64 " %" PRId64
                           " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %g;",
                           o->instance, ks_status_name(o->status), o->cause, o->detail,
                           o->timing.median_us, o->timing.low_us, o->timing.high_us,
                           o->timing.samples, o->error, o->resources.registers,
                           o->resources.shared_bytes, o->resources.spill_bytes, m->device, m->order,
                           m->finals, m->limit_s);
    return 0;
}

static int describe_status(void *text, const struct ks_measurement *result)
{
    g_string_append_printf(text, "%" PRId64 " %s;", result->outcome.instance,
                           ks_status_name(result->outcome.status));
    return 0;
}

static const char *results_of(struct ks_store *store, int64_t ranking,
                              int (*describe)(void *text, const struct ks_measurement *result))
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct ks_error err;

    assert_succeeds(ks_store_each_result(store, ranking, describe, text, &err), err);
    return ks_intern(text->str);
}

static int describe_ranking(void *text, const struct ks_stored_ranking *ranking)
{
    g_string_append_printf(text, "%" PRId64 " %s %s %" PRId64 ";", ranking->id, ranking->shape,
                           ranking->pin.flags, ranking->standing.planned);
    return 0;
}

static const char *rankings_of(struct ks_store *store, int64_t campaign)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct ks_error err;

    assert_succeeds(ks_store_each_ranking(store, campaign, describe_ranking, text, &err), err);
    return ks_intern(text->str);
}

static void append_status(struct ks_store *store, int64_t instance, int64_t status)
{
    struct ks_error err;

    assert_succeeds(ks_store_append(store, 1, &(struct ks_measurement){{instance, status}}, &err),
                    err);
}

static void every_field_of_a_measurement_comes_back(void **state)
{
    const char *folder = test_folder();
    g_autoptr(ks_store) store = open_store(folder);
    struct ks_measurement measurement = {
        {INT64_MAX, KS_WRONG, "it's \"off\"", "a\nb", {2, 1, 3, 4}, INFINITY, {6, -1, 8}},
        9,
        10,
        11,
        12.5};
    const char *expected =
        "9223372036854775807 wrong [it's \"off\"] [a\nb] 2 1 3 4 inf 6 -1 8 9 10 11 12.5;";
    struct ks_error err;

    assert_succeeds(ks_store_append(store, add_ranking(store, 0), &measurement, &err), err);
    assert_string_equal(results_of(store, 1, describe_result), expected);
    commit(store);
    g_autoptr(ks_store) snapshot = open_snapshot(folder);
    assert_string_equal(results_of(snapshot, 1, describe_result), expected);
}

static void the_latest_measurement_is_the_result_across_restarts(void **state)
{
    const char *folder = test_folder();
    struct ks_store *store = open_with_results(folder, 4);

    append_status(store, 2, KS_WITHDRAWN);
    append_status(store, 1, KS_WITHDRAWN);
    append_status(store, 0, KS_TIMEOUT);
    commit(store);
    assert_string_equal(results_of(store, 1, describe_status), "0 timeout;3 ok;");
    ks_store_close(store);

    store = open_store(folder);
    append_status(store, 0, KS_CRASH);
    append_status(store, 1, KS_OK);
    commit(store);
    assert_string_equal(results_of(store, 1, describe_status), "0 crash;1 ok;3 ok;");
    ks_store_close(store);
    assert_string_equal(run_sql(folder, "SELECT count(*) FROM measurements WHERE recorded_ms > 0"),
                        "9");
}

static void what_was_not_committed_is_lost(void **state)
{
    const char *folder = test_folder();
    struct ks_store *store = open_with_results(folder, 2);

    append_status(store, 2, KS_OK);
    assert_int_equal(count_stored(folder), 2);
    ks_store_close(store);
    assert_int_equal(count_stored(folder), 2);
}

static void a_commit_with_nothing_pending_writes_nothing(void **state)
{
    const char *folder = test_folder();
    g_autoptr(ks_store) store = open_with_results(folder, 2);
    const char *before = hash_folder(folder);

    commit(store);
    assert_string_equal(hash_folder(folder), before);
}

static void ids_and_identity_stay_the_same(void **state)
{
    const char *folder = test_folder();
    struct ks_store *store = open_with_results(folder, 0);
    g_autoptr(ks_store) other = open_store(test_folder());
    const char *identity = ks_intern(ks_store_identity(store));

    assert_true(ks_hash_is_valid(identity));
    assert_string_not_equal(identity, ks_store_identity(other));
    assert_int_equal(add_ranking(store, 1), 2);
    commit(store);
    ks_store_close(store);
    store = open_store(folder);
    assert_string_equal(ks_store_identity(store), identity);
    assert_int_equal(add_ranking(store, 1), 2);
    assert_int_equal(add_ranking(store, 0), 1);
    ks_store_close(store);
}

static void a_spec_keeps_its_files_in_order_and_byte_for_byte(void **state)
{
    g_autoptr(ks_store) store = open_with_results(test_folder(), 0);
    const struct ks_file files[] = {{"z.c", {"a\0\xff", 3}}, {"a/empty.h", {NULL, 0}}};
    struct ks_error err;
    int64_t id = ks_store_add_sweep(store, "other", &(struct ks_spec){"{\"a\":1}", files, 2}, &err);
    const struct ks_spec *spec = ks_store_spec(store, id, &err);

    assert_string_equal(spec->document, "{\"a\":1}");
    assert_int_equal(spec->file_count, 2);
    assert_string_equal(spec->files[0].path, "z.c");
    assert_int_equal(spec->files[0].content.size, 3);
    assert_memory_equal(spec->files[0].content.data, "a\0\xff", 3);
    assert_string_equal(spec->files[1].path, "a/empty.h");
    assert_int_equal(spec->files[1].content.size, 0);
    assert_int_equal(ks_store_spec(store, 1, &err)->file_count, 0);
    assert_null(ks_store_spec(store, 99, &err));
    assert_contains(err.text, "holds no such sweep");
}

static void a_model_keeps_its_first_figures(void **state)
{
    g_autoptr(ks_store) store = open_with_results(test_folder(), 0);
    struct ks_model model = test_model;
    struct ks_error err;

    model.peak_bytes = 1;
    assert_int_equal(ks_store_add_model(store, &model, &err), 1);
    const struct ks_model *stored = ks_store_model(store, 1, &err);
    assert_true(ks_model_equal(stored, &test_model));
    assert_memory_equal(&stored->units, &test_model.units,
                        sizeof model - offsetof(struct ks_model, units));
    model.units = 114;
    assert_int_equal(ks_store_add_model(store, &model, &err), 2);
}

static void a_new_driver_keeps_the_old_one_and_the_retirement(void **state)
{
    g_autoptr(ks_store) store = open_with_results(test_folder(), 0);
    struct ks_stored_device device = {0, 1, "node7", "GPU-1", "CUDA 12.4"};
    struct ks_error err;
    int64_t id = ks_store_add_device(store, &device, &err);

    assert_string_equal(ks_store_device(store, id, &err)->retired, "");
    assert_succeeds(ks_store_retire_device(store, id, "slow", &err), err);
    assert_string_equal(ks_store_device(store, id, &err)->retired, "slow");
    assert_int_equal(ks_store_add_device(store, &device, &err), id);
    device.driver = "CUDA 12.8";
    const struct ks_stored_device *stored =
        ks_store_device(store, ks_store_add_device(store, &device, &err), &err);
    assert_string_equal(ks_store_device(store, id, &err)->driver, "CUDA 12.4");
    assert_string_equal(test_format("%s %s %s %s", stored->worker, stored->address, stored->driver,
                                    stored->retired),
                        "node7 GPU-1 CUDA 12.8 slow");
    device.address = "GPU-2";
    assert_int_not_equal(ks_store_add_device(store, &device, &err), id);
}

static int describe_campaign(void *text, const struct ks_stored_campaign *campaign)
{
    assert_true(g_regex_match_simple("^\\d{4}-\\d\\d-\\d\\dT[0-9:]{8}Z$", campaign->begun, 0, 0));
    g_string_append_printf(text, "%" PRId64 " %s %s %" PRId64 " %" PRId64 ";", campaign->id,
                           campaign->hash, campaign->path, campaign->seed, campaign->ranking_count);
    return 0;
}

static const char *campaigns_of(struct ks_store *store)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct ks_error err;

    assert_succeeds(ks_store_each_campaign(store, describe_campaign, text, &err), err);
    return ks_intern(text->str);
}

static void a_new_pin_replaces_a_ranking_and_destroys_nothing(void **state)
{
    g_autoptr(ks_store) store = open_with_results(test_folder(), 3);
    struct ks_stored_ranking repinned = {0, 1, 1, "{\"n\":0}", {"cc 1.0", "-O3", ""}};
    struct ks_standing standing;
    struct ks_error err;

    add_ranking(store, 1);
    assert_succeeds(
        ks_store_set_standing(store, 1, &(struct ks_standing){1, 30, 2, 7, "no room"}, &err), err);
    assert_int_equal(ks_store_add_ranking(store, &repinned, 0, &err), 3);
    assert_string_equal(rankings_of(store, 1), "3 {\"n\":0} -O3 0;2 {\"n\":1} -O2 0;");
    assert_int_equal(count_results(store, 3), 0);
    assert_string_equal(rankings_of(store, 2), "1 {\"n\":0} -O2 30;");
    assert_true(g_regex_match_simple("^1 usual (\\S+ \\d+) 2;2 usual-1 \\1 1;$",
                                     campaigns_of(store), 0, 0));
    assert_succeeds(ks_store_standing(store, 3, &standing, &err), err);
    assert_true(standing.stage == KS_STAGE_OPEN && standing.finals == 0 && standing.anchor == -1);
    assert_string_equal(standing.failure, "");

    assert_int_equal(add_ranking(store, 0), 1);
    assert_string_equal(rankings_of(store, 1), "1 {\"n\":0} -O2 30;2 {\"n\":1} -O2 0;");
    assert_int_equal(count_results(store, 1), 3);
    assert_string_equal(rankings_of(store, 3), "3 {\"n\":0} -O3 0;");
    assert_true(g_regex_match_simple("^1 usual (\\S+ \\d+) 2;3 usual-2 \\1 1;$",
                                     campaigns_of(store), 0, 0));
    assert_succeeds(ks_store_standing(store, 1, &standing, &err), err);
    assert_true(standing.stage == KS_STAGE_SETTLED && standing.finals == 2 && standing.anchor == 7);
    assert_string_equal(standing.failure, "no room");
}

static void campaigns_share_rankings_and_the_last_begun_comes_first(void **state)
{
    g_autoptr(ks_store) store = open_with_results(test_folder(), 0);
    struct ks_stored_ranking shared = {0, 1, 1, "{\"n\":1}", test_pin};
    struct ks_error err;

    add_ranking(store, 1);
    assert_int_equal(ks_store_begin_campaign(store, "b", "b.yaml", -5, &err), 2);
    assert_int_equal(ks_store_add_ranking(store, &shared, 0, &err), 2);
    assert_string_equal(rankings_of(store, 2), "2 {\"n\":1} -O2 0;");
    assert_int_equal(ks_store_begin_campaign(store, "c", "c.yaml", 0, &err), 3);
    assert_int_equal(ks_store_begin_campaign(store, "usual", "moved.yaml", 4, &err), 1);
    assert_string_equal(campaigns_of(store),
                        "1 usual moved.yaml 4 2;3 c c.yaml 0 0;2 b b.yaml -5 1;");
}

static int add_weight(void *sum, const struct ks_stored_ranking *ranking)
{
    *(double *)sum += ranking->weight;
    return 0;
}

static void a_weight_belongs_to_the_campaign_and_is_replaced_by_the_next(void **state)
{
    g_autoptr(ks_store) store = open_with_results(test_folder(), 3);
    struct ks_stored_ranking ranking = {0, 1, 1, "{\"n\":0}", test_pin, .weight = 2.5};
    double sums[2] = {0};
    struct ks_error err;

    assert_int_equal(ks_store_add_ranking(store, &ranking, 0, &err), 1);
    assert_int_equal(ks_store_begin_campaign(store, "b", "b.yaml", 0, &err), 2);
    for (int weight = 7; weight <= 8; weight++) {
        ranking.weight = weight;
        assert_int_equal(ks_store_add_ranking(store, &ranking, 0, &err), 1);
    }
    for (int i = 0; i < 2; i++)
        assert_succeeds(ks_store_each_ranking(store, i + 1, add_weight, &sums[i], &err), err);
    assert_true(sums[0] == 2.5 && sums[1] == 8);
    assert_int_equal(count_results(store, 1), 3);
}

static int describe_build(void *text, const struct ks_stored_build *build)
{
    g_string_append_printf(text, "%" PRId64 " %s %s %s %" PRId64 " %g %s;", build->unit,
                           build->artifact.blob, build->artifact.id, build->artifact.symbol,
                           build->artifact.resources.spill_bytes, build->compile_s, build->worker);
    assert_true(build->recorded_ms > 0);
    return 0;
}

static void builds_are_found_by_sweep_arch_and_pin(void **state)
{
    g_autoptr(ks_store) store = open_with_results(test_folder(), 0);
    g_autoptr(GString) text = g_string_new(NULL);
    const struct ks_stored_build builds[] = {
        {1, "sm_90a", test_pin, 4, {"old", "i", "s"}, 1},
        {1, "sm_90a", test_pin, 4, {"new", "id", "entry", {1, 2, 3}}, 2.5, "node"},
        {1, "sm_90a", test_pin, KS_UNIT_REFERENCE, {"ref", "i", "s"}},
        {1, "sm_80", test_pin, 5, {"arch", "i", "s"}},
        {2, "sm_90a", test_pin, 6, {"sweep", "i", "s"}},
        {1, "sm_90a", {"cc 1.0", "-O2", "abc"}, 7, {"pin", "i", "s"}},
    };
    struct ks_error err;

    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++)
        assert_succeeds(ks_store_add_build(store, &builds[i], &err), err);
    assert_succeeds(ks_store_each_build(store, &builds[0], describe_build, text, &err), err);
    assert_string_equal(text->str, "-1 ref i s 0 0 ;4 new id entry 3 2.5 node;");
}

static int count_again_then_stop(void *store, const struct ks_measurement *result)
{
    assert_int_equal(count_results(store, 1), 3);
    return result->outcome.instance == 1 ? -1 : 0;
}

static void a_visitor_may_read_and_may_stop(void **state)
{
    g_autoptr(ks_store) store = open_with_results(test_folder(), 3);

    assert_int_equal(ks_store_each_result(store, 1, count_again_then_stop, store, NULL), -1);
    assert_int_equal(count_results(store, 1), 3);
}

static void a_recurring_text_is_stored_once_among_many_others(void **state)
{
    const char *folder = test_folder();
    struct ks_error err;
    int64_t instance = 0;

    for (int run = 0; run < 2; run++) {
        g_autoptr(ks_store) store = open_with_results(folder, 0);

        for (int i = 0; i < (run ? 140000 : 1); i++, instance++) {
            g_autofree char *detail = g_strdup_printf("element %" PRId64, instance);

            assert_succeeds(append(store, 1, instance, detail, &err), err);
        }
        commit(store);
    }
    assert_string_equal(run_sql(folder, "SELECT count(*) FROM texts WHERE text = 'differs'"), "1");
    assert_string_equal(run_sql(folder, "SELECT count(*) FROM measurements JOIN texts"
                                        " ON id = detail AND text = 'element ' || instance"),
                        "140001");
}

static void after_a_failed_write_every_write_fails(void **state)
{
    g_autoptr(ks_store) store = open_with_results(test_folder(), 2);
    struct ks_error err;

    append_status(store, 2, KS_OK);
    assert_int_equal(ks_store_retire_device(store, 9, "slow", &err), -1);
    assert_int_equal(append(store, 1, 3, NULL, NULL), -1);
    assert_int_equal(ks_store_commit(store, &err), -1);
    assert_contains(err.text, "no device 9");
    assert_int_equal(count_results(store, 1), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_of_a_measurement_comes_back),
        cmocka_unit_test(the_latest_measurement_is_the_result_across_restarts),
        cmocka_unit_test(what_was_not_committed_is_lost),
        cmocka_unit_test(a_commit_with_nothing_pending_writes_nothing),
        cmocka_unit_test(ids_and_identity_stay_the_same),
        cmocka_unit_test(a_spec_keeps_its_files_in_order_and_byte_for_byte),
        cmocka_unit_test(a_model_keeps_its_first_figures),
        cmocka_unit_test(a_new_driver_keeps_the_old_one_and_the_retirement),
        cmocka_unit_test(a_new_pin_replaces_a_ranking_and_destroys_nothing),
        cmocka_unit_test(a_weight_belongs_to_the_campaign_and_is_replaced_by_the_next),
        cmocka_unit_test(campaigns_share_rankings_and_the_last_begun_comes_first),
        cmocka_unit_test(builds_are_found_by_sweep_arch_and_pin),
        cmocka_unit_test(a_visitor_may_read_and_may_stop),
        cmocka_unit_test(a_recurring_text_is_stored_once_among_many_others),
        cmocka_unit_test(after_a_failed_write_every_write_fails),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
