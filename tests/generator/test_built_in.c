/* The family of each type of operator: its example sweeps on the CPU, and it compiles for GPUs. */
#include <string.h>

#include "generator/campaign.h"
#include "generator/origin.h"
#include "generator/space_sample.h"
#include "tests/support/program.h"

#define SAMPLES 2 /* for each of an example's sweeps and each GPU */

/* The sanitizers see nothing of kernels and compilers. */
#ifdef __SANITIZE_ADDRESS__
static const bool is_brief = true;
#else
static const bool is_brief = false;
#endif

static const char *example_of(const char *family)
{
    return test_format(KS_TEST_ROOT "/examples/%s.yaml", family);
}

static int find_families(void **state)
{
    g_autoptr(ks_doc) doc = ks_doc_create();
    const struct ks_node *types =
        ks_node_get(ks_origin_built_in(doc, "workload/profile.yaml", NULL), "types");
    GPtrArray *families = g_ptr_array_new();

    for (size_t i = 0; i < types->count; i++)
        g_ptr_array_add(families,
                        (void *)test_format("%s", ks_node_get(types->items[i], "family")->text));
    g_ptr_array_add(families, NULL);
    *state = g_ptr_array_free(families, FALSE);
    return 0;
}

static int free_families(void **state)
{
    g_free(*state);
    return 0;
}

static bool has_odd_size(const cJSON *ranking)
{
    const cJSON *size;

    cJSON_ArrayForEach(size, test_json(ranking, "shape"))
        if (size->valueint > 16 && size->valueint % 2)
            return true;
    return false;
}

static void each_example_is_right_on_the_cpu(void **state)
{
    for (const char **family = *state; *family; family++) {
        const char *out = test_folder();
        const cJSON *ranking, *result;
        bool has_odd_shape = false;

        assert_exits(test_run(KSWEEP, "run", example_of(*family), "--device", "cpu", "--out", out,
                              is_brief ? "--budget=1" : "--budget=4"),
                     0);
        cJSON_ArrayForEach(ranking, test_json(test_report(out), "rankings")) {
            has_odd_shape |= has_odd_size(ranking);
            assert_string_equal(test_text(ranking, "results/0/status"), "ok");
            cJSON_ArrayForEach(result, test_json(ranking, "results"))
                if (strcmp(test_text(result, "status"), "ok") != 0)
                    fail_msg("%s", cJSON_Print(result));
        }
        if (!has_odd_shape)
            fail_msg("%s has no odd shape", example_of(*family));
    }
}

static void append_literal(GString *text, struct ks_value value)
{
    const char *quote = value.kind == KS_VALUE_STRING ? "'" : "";

    g_string_append(text, quote);
    ks_value_append(text, value);
    g_string_append(text, quote);
}

static void append_instance(GString *constraint, const struct ks_space *space, int64_t instance)
{
    struct ks_value values[KS_MAX_PARAMETERS];
    size_t count;
    const struct ks_parameter *parameters = ks_space_parameters(space, &count);

    ks_space_values(space, instance, values);
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(constraint, " %s %s == ", i ? "and" : "or", parameters[i].name);
        append_literal(constraint, values[i]);
    }
}

static bool remember(void *last, int64_t instance)
{
    *(int64_t *)last = instance;
    return true;
}

/* A campaign of a few instances: the last, which tends to be the largest, and random others. */
static const char *write_sample(const struct ks_sweep *sweep, const char *arch)
{
    struct ks_target target;
    struct ks_error err;
    int64_t instance;

    assert_succeeds(ks_target_parse(arch, &target, &err), err);

    g_autoptr(ks_family) family = ks_sweep_open(sweep, &target, &err);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new(NULL);
    assert_succeeds(family ? 0 : -1, err);

    const struct ks_family_facts *facts = ks_family_facts(family);
    const struct ks_space *space = ks_family_space(family);
    g_string_printf(text, "family: %s\n", sweep->name);
    for (size_t i = 0; i < facts->option_count; i++) {
        g_string_append_printf(text, "%s: ", facts->options[i].name);
        append_literal(text, facts->options[i].value);
        g_string_append_c(text, '\n');
    }
    g_string_append_printf(text, "%s:\n  constraints: False", ks_backend_name(target.backend));
    assert_succeeds(ks_space_walk(space, remember, &instance, &err), err);
    for (int i = 0; i < SAMPLES; i++) {
        append_instance(text, space, instance);
        do
            instance = ks_space_sample(space, random);
        while (instance < 0);
    }
    return test_write(test_folder(), "sample.yaml", text->str);
}

static void check_sample(const struct ks_sweep *sweep, const char *arch, bool may_spill)
{
    struct test_program *build =
        test_run(KSWEEP, "build", write_sample(sweep, arch), "--target", arch, "--format", "json");
    cJSON *root = cJSON_Parse(test_out(assert_exits(build, 0)));
    const cJSON *instance;

    assert_non_null(test_json(root, "sweeps/0/instances/0"));
    cJSON_ArrayForEach(instance, test_json(root, "sweeps/0/instances"))
        if (strcmp(test_text(instance, "status"), "ok") != 0 ||
            (!may_spill && test_number(instance, "spill_bytes") != 0))
            fail_msg("%s", test_out(build));
    cJSON_Delete(root);
}

static void check_samples(const char **families, const char *arch, bool may_spill)
{
    for (; *families; families++) {
        struct ks_error err;
        g_autoptr(ks_campaign) example = ks_campaign_load(example_of(*families), &err);

        assert_succeeds(example ? 0 : -1, err);
        for (size_t i = 0; i < example->sweep_count; i++)
            check_sample(&example->sweeps[i], arch, may_spill);
    }
}

static void each_compiles_for_gfx942_with_no_spill(void **state)
{
    if (is_brief)
        skip();
    check_samples(*state, "gfx942", false);
}

static void each_compiles_for_sm_90a(void **state)
{
    const char *probe = test_write(test_folder(), "probe.yaml",
                                   "family: rmsnorm\ncompiler: nvrtc\nshapes: {m: 1, n: 1}\n"
                                   "gpu: {parameters: {row_threads: 1, loads: 1, one_round: 1}}\n");

    if (is_brief)
        skip();

    struct test_program *build = test_run(KSWEEP, "build", probe, "--target", "sm_90a");
    if (strstr(test_format("%s%s", test_out(build), test_err(build)), "not found"))
        skip();
    check_samples(*state, "sm_90a", true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_example_is_right_on_the_cpu),
        cmocka_unit_test(each_compiles_for_gfx942_with_no_spill),
        cmocka_unit_test(each_compiles_for_sm_90a),
    };

    return cmocka_run_group_tests(tests, find_families, free_families);
}
