#include "tests/report/fixture.h"

#include <stdlib.h>

#include "generator/campaign.h"
#include "util/intern.h"

const struct ks_model test_gpu = {"Test GPU", "cuda", "sm_90a", 132,  1LL << 36,
                                  1e12,       4e12,   0,        1e12, 1};

int fixture_setup(void **state)
{
    struct fixture *fixture = g_new0(struct fixture, 1);

    *state = fixture;
    fixture->weight = 1;
    fixture->store = ks_store_open(test_folder(), NULL);
    if (!fixture->store)
        return -1;
    return ks_store_begin_campaign(fixture->store, "first", "first.yaml", 1, NULL) < 0 ? -1 : 0;
}

int fixture_teardown(void **state)
{
    struct fixture *fixture = *state;

    ks_store_close(fixture->store);
    cJSON_Delete(fixture->json);
    g_free(fixture);
    return 0;
}

const char *scale_family(const char *changes)
{
    static const char *const lines[][2] = {
        {"name", "scale"},
        {"cpu", "{source: scale.c}"},
        {"gpu", "{source: scale.cu, launch: {grid: [1], block: [32]}}"},
        {"entry", "scale"},
        {"reference", "scale_reference"},
        {"options", "{dtype: [fp32, fp16]}"},
        {"parameters", "{unroll: [1, 2, 4, 8], chunk: [64, 128, 192]}"},
        {"arguments", "[{name: y, type: fp32, shape: [n], role: out},"
                      " {name: x, type: fp32, shape: [n], role: in}]"},
        {"flops", "2 * n"},
        {"bytes", "8 * n"},
        {"shapes", "[{n: 1}]"},
    };
    g_autoptr(GString) text = g_string_new("\n");
    g_auto(GStrv) changed = g_strsplit(changes, "\n", -1);
    const char *all_changes = test_format("\n%s", changes);

    /* A key with no value is left out. */
    for (char **line = changed; *line; line++)
        if (!g_str_has_suffix(*line, ":"))
            g_string_append_printf(text, "%s\n", *line);
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        if (!strstr(all_changes, test_format("\n%s:", lines[i][0])))
            g_string_append_printf(text, "%s: %s\n", lines[i][0], lines[i][1]);
    return ks_intern(text->str);
}

void add_ranking(struct fixture *fixture, const char *family, const struct ks_model *model,
                 const char *shape)
{
    const char *folder = test_folder();
    struct ks_stored_ranking ranking = {
        .shape = shape,
        .pin = {fixture->compiler ? fixture->compiler : "cc 1.0", "-O2", ""},
        .weight = fixture->weight};
    struct ks_store *store = fixture->store;
    struct ks_error err;

    test_write(folder, "scale.c", "");
    test_write(folder, "scale.cu", "");
    g_autoptr(ks_campaign) campaign = ks_campaign_load(test_write(folder, "f.yaml", family), &err);

    if (!campaign) {
        fail_msg("%s", err.text);
        return;
    }
    ranking.sweep =
        ks_store_add_sweep(store, campaign->sweeps->hash.hex, &campaign->sweeps->spec, &err);
    ranking.model = ks_store_add_model(store, model, &err);
    fixture->device = ks_store_add_device(
        store, &(struct ks_stored_device){0, ranking.model, "node7", "GPU-1", "driver"}, &err);
    fixture->ranking = ks_store_add_ranking(store, &ranking, fixture->position++, &err);
    fixture->order = 0;
    assert_succeeds(fixture->ranking, err);
    set_standing(fixture, (struct ks_standing){KS_STAGE_SETTLED, .finals = 2});
}

void add_usual_ranking(struct fixture *fixture)
{
    add_ranking(fixture, scale_family(""), &test_gpu, "{\"n\":1000000}");
}

void set_standing(struct fixture *fixture, struct ks_standing standing)
{
    struct ks_error err;

    assert_succeeds(ks_store_set_standing(fixture->store, fixture->ranking, &standing, &err), err);
}

void add_outcome(struct fixture *fixture, struct ks_outcome outcome, int64_t finals)
{
    struct ks_measurement measurement = {outcome,
                                         outcome.status == KS_COMPILE_ERROR ? 0 : fixture->device,
                                         ++fixture->order, finals};
    struct ks_error err;

    assert_succeeds(ks_store_append(fixture->store, fixture->ranking, &measurement, &err), err);
}

void add_time(struct fixture *fixture, int64_t instance, double time_us, double spread_us,
              int64_t finals)
{
    struct ks_timing timing = {time_us, time_us - spread_us, time_us + spread_us, 20};

    add_outcome(fixture, (struct ks_outcome){instance, KS_OK, "", "", timing, 0, {-1, -1, -1}},
                finals);
}

void add_failure(struct fixture *fixture, int64_t instance, enum ks_status status,
                 const char *cause, const char *detail)
{
    add_outcome(fixture, (struct ks_outcome){instance, status, cause, detail, {0}, 0, {-1, -1, -1}},
                0);
}

const char *report_as(struct fixture *fixture, const char *format)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    struct ks_error err;

    fixture->options.format = format;
    assert_succeeds(
        ks_report_write(fixture->store, &fixture->options, out, &fixture->summary, &err), err);
    assert_int_equal(fclose(out), 0);
    assert_true(g_utf8_validate(text, size, NULL));
    g_autoptr(GRegex) varying = g_regex_new("reproduce /\\S+ --row [0-9a-f]+", 0, 0, NULL);
    g_autofree char *steady =
        g_regex_replace_literal(varying, text, -1, 0, "reproduce DIR --row KEY", 0, NULL);

    free(text);
    return ks_intern(steady);
}

void report_json(struct fixture *fixture)
{
    cJSON_Delete(fixture->json);
    fixture->json = cJSON_ParseWithOpts(report_as(fixture, "json"), NULL, true);
    assert_non_null(fixture->json);
}

static const cJSON *find(const cJSON *item, const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);

    for (char **step = steps; *step; step++)
        item = cJSON_IsArray(item) ? cJSON_GetArrayItem(item, g_ascii_strtoll(*step, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(item, *step);
    return item;
}

static const char *print(const cJSON *item)
{
    char *text = cJSON_PrintUnformatted(item);
    const char *kept = ks_intern(text ? text : "(missing)");

    cJSON_free(text);
    return kept;
}

const char *json_at(const struct fixture *fixture, const char *path)
{
    return print(find(fixture->json, path));
}

const char *json_column(const struct fixture *fixture, const char *key)
{
    const cJSON *results = find(fixture->json, "rankings.0.results"), *result;
    const char *joined = "";

    cJSON_ArrayForEach(result, results)
        joined = test_format("%s%s%s", joined, *joined ? " " : "", print(find(result, key)));
    return joined;
}
