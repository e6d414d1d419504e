/* format-2 holds a store that every release must read and resume. Its first campaign is a search
 * on an H100, and its second is the one beside it, on a CPU. */
#include <sqlite3.h>
#include <unistd.h>

#include "tests/support/program.h"
#include "util/file.h"
#include "util/hash.h"

#define KEPT KS_TEST_ROOT "/tests/cli/format-2"
#define CAMPAIGN (KEPT "/campaign.yaml")
#define ROW "668dabf83104:0"
#define GEMM_WINNER                                                                         \
    "gemm_block_m16_block_n32_block_k256_warp_m16_warp_n16_wgmma1_scheduletiled_cluster_m1" \
    "_cluster_n1_stages8_split_k1"
#define MOST_WORDS 10

static const char *database_in(const char *folder)
{
    return test_format("%s/ksweep.db", folder);
}

static const char *unpack(void)
{
    const char *folder = test_folder();

    assert_exits(test_start("cp", KEPT "/ksweep.db.gz", folder), 0);
    assert_exits(test_start("gunzip", test_format("%s.gz", database_in(folder))), 0);
    return folder;
}

static void alter(const char *folder, const char *sql)
{
    sqlite3 *db;

    assert_int_equal(sqlite3_open(database_in(folder), &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

/* STORE stands for `store`, SOUND for an undamaged one, and NEW for an empty folder. */
static struct test_program *start_on(const char *store, const char *const *words)
{
    const char *argv[MOST_WORDS + 2] = {KSWEEP};

    for (size_t i = 0; i < MOST_WORDS && words[i]; i++)
        argv[i + 1] = g_str_equal(words[i], "STORE")   ? store
                      : g_str_equal(words[i], "SOUND") ? unpack()
                      : g_str_equal(words[i], "NEW")   ? test_folder()
                                                       : words[i];
    return test_start_argv(argv);
}

static void its_json_report_has_what_was_recorded(void **state)
{
    static const struct {
        int campaign;
        const char *path, *json;
    } facts[] = {
        {1, "0/device", "\"NVIDIA H100 80GB HBM3\""},
        {1, "0/shape", "{\"m\": 16, \"n\": 4096, \"k\": 4096}"},
        {1, "0/winner", "\"" GEMM_WINNER "\""},
        {1, "0/space", "433"},
        {1, "0/weight", "4096"},
        {1, "0/baseline/name", "\"cuBLASLt_algorithm1\""},
        {1, "0/baseline/time_us", "15.530666957298914"},
        {1, "0/results/0/time_us", "12.879999975363413"},
        {1, "0/results/0/tflops", "41.682524303331924"},
        {1, "0/results/0/shared_bytes", "200832"},
        {1, "0/results/0/parameters/stages", "8"},
        {1, "1/results/3/tied", "true"},
        {1, "1/results/4/tied", "false"},
        {2, "0/state", "\"final\""},
        {2, "0/options", "{\"dtype\": \"fp32\"}"},
        {2, "0/winner", "\"twice_wayonce\""},
        {2, "0/results/0/samples", "200"},
        {2, "0/results/0/finalist", "true"},
        {2, "0/results/3/cause", "\"y differs from the reference\""},
        {2, "0/results/4/status", "\"compile_error\""},
        {2, "0/results/5/status", "\"crash\""},
        {2, "1/weight", "0.5"},
        {2, "1/counts/unsupported", "1"},
        {2, "1/baseline/parameters/way", "\"slowly\""},
        {2, "1/results/0/time_us", "0.45068759391142521"},
    };
    const char *store = unpack();

    for (int campaign = 1; campaign <= 2; campaign++) {
        cJSON *report = cJSON_Parse(test_out(test_run(KSWEEP, "report", store, "--format", "json",
                                                      "--campaign", test_format("%d", campaign))));

        for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
            cJSON *expected = cJSON_Parse(facts[i].json);

            if (facts[i].campaign == campaign &&
                !cJSON_Compare(test_json(test_json(report, "rankings"), facts[i].path), expected,
                               true))
                fail_msg("campaign %d: %s is not %s", campaign, facts[i].path, facts[i].json);
            cJSON_Delete(expected);
        }
        cJSON_Delete(report);
    }
}

static void every_other_reader_shows_its_winners(void **state)
{
    static const struct {
        const char *words[MOST_WORDS], *part;
    } cases[] = {
        {{"report", "STORE"}, "Winner: twice_wayonce"},
        {{"report", "STORE"}, "take 4.380 us"},
        {{"report", "STORE", "--format", "csv"}, ",twice_wayonce,ok,1.38499999593478,"},
        {{"report", "STORE", "--format", "t4"}, "\"runtimes\":[0.001384999995934777]"},
        {{"report", "STORE", "--format", "html"}, "\"twice_wayonce\""},
        {{"report", "STORE", "SOUND"}, "Winner: twice_wayonce"},
        {{"status", "STORE"}, "2/2 finals"},
        {{"compare", "STORE", "SOUND"}, "2 same"},
        {{"export", "STORE", "--format", "json", "--campaign", "1"}, GEMM_WINNER},
        {{"run", "--replay", "STORE", "--out", "NEW"}, "twice_wayonce"},
    };
    const char *store = unpack();

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(test_out(assert_exits(start_on(store, cases[i].words), 0)), cases[i].part);
}

static void its_campaign_resumes_with_nothing_measured_again(void **state)
{
    const char *store = unpack(), *fresh = test_folder();

    /* As if it had been made by this machine's processor and compiler. */
    assert_exits(test_start(KSWEEP, "run", CAMPAIGN, "--device", "cpu", "--out", fresh), 0);
    alter(store, test_format("ATTACH '%s' AS fresh; UPDATE main.store SET seal = NULL;"
                             "UPDATE main.models SET (name, arch, units) ="
                             " (SELECT name, arch, units FROM fresh.models) WHERE backend = 'cpu';"
                             "UPDATE main.pins SET (compiler, flags, headers) ="
                             " (SELECT compiler, flags, headers FROM fresh.pins) WHERE id = 2",
                             database_in(fresh)));
    assert_exits(test_start(KSWEEP, "run", CAMPAIGN, "--device", "cpu", "--out", store), 0);

    const cJSON *report = test_report(store);
    assert_int_equal(test_number(report, "campaign/id"), 2);
    assert_int_equal(cJSON_GetArraySize(test_json(report, "rankings")), 2);
    assert_true(test_number(report, "rankings/0/results/0/time_us") == 1.384999995934777);
    assert_true(test_number(report, "rankings/1/results/0/time_us") == 0.45068759391142521);
}

static const char *report_of_search(const char *store)
{
    return test_out(test_run(KSWEEP, "report", store, "--format", "json", "--campaign", "1"));
}

static void a_run_upgrades_it_and_loses_nothing(void **state)
{
    const char *store = unpack(), *before = report_of_search(store);

    assert_exits(test_start(KSWEEP, "run", CAMPAIGN, "--device", "cpu", "--out", store), 0);
    assert_string_equal(report_of_search(store), before);
    /* Format 2 has one row for a device. */
    alter(store,
          "INSERT INTO devices SELECT NULL, model, worker, address, 'newer', '' FROM devices");
}

static void make_newer(const char *store)
{
    alter(store, "PRAGMA user_version = 99");
}

static void make_truncated(const char *store)
{
    assert_int_equal(truncate(database_in(store), 200000), 0);
}

static void make_text(const char *store)
{
    test_write(store, "ksweep.db", "version https://git-lfs.github.com/spec/v1\n");
}

/* The sign of the winner's time. */
static void flip_a_bit(const char *store)
{
    union {
        double real;
        guint64 bits;
    } time = {1.384999995934777};
    size_t size;
    g_autofree char *bytes = ks_file_read(database_in(store), SIZE_MAX, &size, NULL);

    time.bits = GUINT64_TO_BE(time.bits);
    char *place = memmem(bytes, size, &time, sizeof time);
    assert_non_null(place);
    *place ^= (char)0x80;
    assert_int_equal(ks_file_write(database_in(store), bytes, size, NULL), 0);
}

static struct ks_hash hash_store(const char *store)
{
    size_t size;
    g_autofree char *bytes = ks_file_read(database_in(store), SIZE_MAX, &size, NULL);

    return ks_hash_of(bytes, size);
}

static void every_command_refuses_a_bad_copy_and_leaves_it_alone(void **state)
{
    static const struct {
        void (*make)(const char *store);
        const char *message;
    } faults[] = {
        {make_newer, "has format 99"},
        {make_truncated, "is damaged"},
        {make_text, "is not a ksweep store"},
        {flip_a_bit, "is damaged"},
    };
    static const char *const commands[][MOST_WORDS] = {
        {"run", CAMPAIGN, "--device", "cpu", "--out", "STORE"},
        {"run", CAMPAIGN, "--device", "cpu", "--out", "NEW", "--budget", "2", "--from", "STORE"},
        {"run", "--replay", "STORE", "--out", "NEW"},
        {"report", "STORE"},
        {"report", "SOUND", "STORE"},
        {"status", "STORE"},
        {"compare", "SOUND", "STORE"},
        {"export", "STORE", "--out", "NEW"},
        {"reproduce", "STORE", "--row", ROW, "--out", "NEW"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        const char *store = unpack();

        faults[i].make(store);
        struct ks_hash before = hash_store(store);
        for (size_t j = 0; j < G_N_ELEMENTS(commands); j++)
            assert_contains(test_err(assert_exits(start_on(store, commands[j]), 2)),
                            test_format("%s %s", database_in(store), faults[i].message));
        assert_string_equal(hash_store(store).hex, before.hex);
        assert_string_equal(test_out(test_run("ls", "-A", store)), "ksweep.db\n");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_json_report_has_what_was_recorded),
        cmocka_unit_test(every_other_reader_shows_its_winners),
        cmocka_unit_test(its_campaign_resumes_with_nothing_measured_again),
        cmocka_unit_test(a_run_upgrades_it_and_loses_nothing),
        cmocka_unit_test(every_command_refuses_a_bad_copy_and_leaves_it_alone),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
