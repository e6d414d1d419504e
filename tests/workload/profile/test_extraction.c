#include <string.h>

#include "generator/campaign.h"
#include "generator/problem.h"
#include "generator/sweep.h"
#include "tests/workload/profile/fixture.h"
#include "workload/profile/extraction.h"

static const struct ks_extraction_request everything = {.has_test_sizes = true};

/* clang-format off */
static const char model[] = TRACE(
    OPERATOR("aten::mm", 1, PRODUCT(141, 64, 1024)) KERNEL("nvjet", 1, 400.4)
    KERNEL("elementwise", 0, 299)
    OPERATOR("aten::mm", 2, PRODUCT(100000, 100000, 16)) KERNEL("nvjet", 2, 200.4)
    KERNEL("Cijk_a", 0, 60)
    OPERATOR("aten::mm", 3, "'Input Dims': [[2, 3], [3, 4]], 'Input type': ['double']")
    KERNEL("dgemm", 3, 40)
    OPERATOR("aten::mm", 4, PRODUCT(1, 1, 1)) KERNEL("nvjet", 4, 0.2));
/* clang-format on */

static const struct ks_extraction_entry *entry_at(const struct ks_extraction *plan, size_t position)
{
    assert_true(position < plan->entries->len);
    return &g_array_index(plan->entries, struct ks_extraction_entry, position);
}

/* Returns the output folder. */
static const char *extract(const struct ks_profile *profile)
{
    const char *out = test_folder();
    struct ks_error err;
    g_autoptr(ks_extraction) plan = ks_extraction_make(profile, everything, &err);

    assert_succeeds(plan ? ks_extraction_write(plan, out, false, &err) : -1, err);
    return out;
}

static struct ks_campaign *load(const char *out, const char *name)
{
    struct ks_error err;
    struct ks_campaign *campaign = ks_campaign_load(test_format("%s/%s", out, name), &err);

    assert_succeeds(campaign ? 0 : -1, err);
    return campaign;
}

static const char *content(const char *out, const char *name)
{
    g_autofree char *text = NULL;

    assert_true(g_file_get_contents(test_format("%s/%s", out, name), &text, NULL, NULL));
    return test_format("%s", text);
}

static void the_plan_adds_times_and_rounds_once(void **state)
{
    g_autoptr(ks_profile) profile = fixture_read(fixture_file(model));
    cJSON *plan = cJSON_Parse(content(extract(profile), "optimization_plan.json"));

    assert_int_equal(test_number(plan, "total_optimization_targets"), 2);
    assert_float_equal(test_number(plan, "kernels_to_optimize/0/pct_total"), 40.0, 1e-6);
    assert_float_equal(test_number(plan, "kernels_to_optimize/1/pct_total"), 20.0, 1e-6);
    assert_float_equal(test_number(plan, "covered_gpu_time_pct"), 60.1, 1e-6);
    assert_int_equal(test_number(plan, "kernels_to_optimize/1/rank"), 3);
    assert_int_equal(test_number(plan, "kernels_to_optimize/0/model_shape/M"), 141);
    assert_int_equal(test_number(plan, "kernels_to_optimize/0/test_sizes/model_half/m"), 70);
    assert_string_equal(test_text(plan, "kernels_to_optimize/0/estimated_speedup_potential"),
                        "2-3x");
    assert_contains(test_text(plan, "kernels_to_optimize/1/notes/0"),
                    "is too big for the device: it needs 149 GiB");
    assert_contains(test_text(plan, "not_extracted/0/reason"),
                    "--shapes '{4: {m: SIZE, n: SIZE, k: SIZE, dtype: TYPE}}'");
    assert_contains(test_text(plan, "not_extracted/1/reason"), "does not take dtype=fp64");
    assert_contains(test_text(plan, "not_extracted/2/reason"), "its share is under 0.1%");
    cJSON_Delete(plan);
}

static void a_folder_is_a_campaign_with_the_model_s_shape_and_tolerance(void **state)
{
    g_autoptr(ks_profile) profile = fixture_read(fixture_file(model));
    const char *out = extract(profile), *file = "kernel_matmul_1/gemm/family.yaml";
    g_autoptr(ks_campaign) campaign = load(out, file);
    const struct ks_sweep *sweep = campaign->sweeps;
    struct ks_target target;
    struct ks_error err;

    assert_contains(content(out, file), "# rank: 1\n# share: 40.0% of GPU time");
    assert_int_equal(sweep->shape_count, 3);
    assert_contains(sweep->shapes[0].json, "\"m\":141,\"n\":64,\"k\":1024");
    assert_contains(sweep->shapes[2].json, "\"m\":282,\"n\":128,\"k\":2048");
    assert_true(sweep->shapes[0].weight == 1 && !sweep->shapes[1].weight &&
                !sweep->shapes[2].weight);
    assert_succeeds(ks_target_parse("sm_90a", &target, &err), err);

    g_autoptr(ks_family) family = ks_sweep_open(sweep, &target, &err);
    g_autoptr(ks_problem) problem = ks_problem_open(family, sweep->shapes[0].json, 1, &err);
    assert_float_equal(ks_problem_facts(problem)->rtol, 1.0 / 64, 1e-6);
    assert_float_equal(ks_problem_facts(problem)->atol, 0.041829, 1e-6);
    assert_int_equal(ks_problem_facts(problem)->flops, 2 * 141 * 64 * 1024);
}

static void folders_are_one_sweep_until_edited_and_edits_are_kept(void **state)
{
    g_autoptr(ks_profile) profile = fixture_read(fixture_file(model));
    g_autoptr(ks_extraction) plan = ks_extraction_make(profile, everything, NULL);
    const char *out = extract(profile), *source = "kernel_matmul_3/gemm/gemm.cu";
    g_autoptr(ks_campaign) before = load(out, KS_EXTRACTION_CAMPAIGN);
    struct ks_error err;

    assert_int_equal(before->sweep_count, 1);
    assert_int_equal(before->sweeps->shape_count, 5);
    assert_succeeds(ks_extraction_write(plan, out, false, &err), err);
    test_write(out, source, "// mine\n");

    g_autoptr(ks_campaign) after = load(out, KS_EXTRACTION_CAMPAIGN);
    assert_int_equal(after->sweep_count, 2);
    assert_int_equal(ks_extraction_write(plan, out, false, &err), -1);
    assert_contains(err.text, source);
    assert_string_equal(content(out, source), "// mine\n");
    assert_succeeds(ks_extraction_write(plan, out, true, &err), err);
    assert_null(strstr(content(out, source), "// mine"));
}

static void only_a_campaign_that_nobody_edited_is_replaced(void **state)
{
    static const char mine[] = "family: gemm\n";
    g_autoptr(ks_profile) profile = fixture_read(fixture_file(model));
    g_autoptr(ks_extraction) first =
        ks_extraction_make(profile, (struct ks_extraction_request){.top = 1, true, true}, NULL);
    const char *out = extract(profile);
    struct ks_error err;

    assert_succeeds(ks_extraction_write(first, out, false, &err), err);
    assert_null(strstr(content(out, KS_EXTRACTION_CAMPAIGN), "kernel_matmul_3"));
    test_write(out, KS_EXTRACTION_CAMPAIGN, mine);
    assert_int_equal(ks_extraction_write(first, out, false, &err), -1);
    assert_contains(err.text, "campaign.yaml is there with other content");
    assert_string_equal(content(out, KS_EXTRACTION_CAMPAIGN), mine);
}

static int take_shapes(struct ks_profile *profile, const char *text, struct ks_error *err)
{
    g_autoptr(ks_doc) doc = ks_doc_create();

    return ks_extraction_take_shapes(profile, ks_doc_parse(doc, "given", text, strlen(text), err),
                                     err);
}

static void a_given_shape_fills_the_gap_and_what_is_assumed_is_said(void **state)
{
    static const char *const bad[][2] = {{"{9: {m: 1}}", "given:1: '9' is not a rank from 1 to 6"},
                                         {"{2: {m: 1}}", "of no type that can be extracted"},
                                         {"{4: {m: SIZE}}", "'m' must be a whole number"},
                                         {"{4: {q: 1}}", "matmul has no 'q'"},
                                         {"{4: {dtype: TYPE}}", "unknown dtype 'TYPE'"}};
    g_autoptr(ks_profile) profile = fixture_read(fixture_file(model));
    struct ks_error err;

    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        assert_int_equal(take_shapes(profile, bad[i][0], &err), -1);
        assert_contains(err.text, bad[i][1]);
    }
    assert_succeeds(take_shapes(profile, "{4: {M: 32, n: 4*1024, k: 8, dtype: half}}", &err), err);

    const char *family = content(extract(profile), "kernel_matmul_4/gemm/family.yaml");
    assert_contains(family, "# model shape: m=32 n=4096 k=8 fp16\n");
    assert_contains(family, "# note: the profile has no layout, so it is taken as rcr\n");
}

static void a_request_narrows_the_plan(void **state)
{
    g_autoptr(ks_profile) profile = fixture_read(fixture_file(model));
    struct ks_error err;
    g_autoptr(ks_extraction) top =
        ks_extraction_make(profile, (struct ks_extraction_request){"matmul", 1}, &err);
    g_autoptr(ks_extraction) all =
        ks_extraction_make(profile, (struct ks_extraction_request){.takes_all = true}, &err);

    assert_int_equal(top->entries->len, 1);
    assert_int_equal(entry_at(top, 0)->folder->size_count, 1);
    assert_non_null(entry_at(all, 4)->folder);
    assert_null(ks_extraction_make(profile, (struct ks_extraction_request){"reduce"}, &err));
    assert_contains(err.text, "no kernel of the type reduce");
    assert_null(ks_extraction_make(profile, (struct ks_extraction_request){"mm"}, &err));
    assert_contains(err.text, "the types are matmul, flash_attention,");
}

/* Loading reads every source, header and extended family, from the folder alone. */
static void every_type_s_folder_stands_alone_with_a_tolerance(void **state)
{
    static const char *const types[][2] = {
        {"matmul", "M=8, N=16, K=32"},
        {"flash_attention", "B=1, H=2, S=8, D=64"},
        {"layernorm", "batch=8, dim=16"},
        {"softmax", "rows=8, cols=16"},
        {"cross_entropy", "batch=8, vocab=16"},
        {"fused_mlp", "batch=8, dim=16, hidden=32"},
        {"rmsnorm", "M=8, N=16"},
        {"reduce", "M=8, N=16"},
        {"rotary_embedding", "B=1, H=2, S=8, D=16"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        g_autoptr(ks_profile) profile = fixture_read(
            fixture_file(test_format("{'dtype': 'fp16', 'kernels': [{'op_type': '%s', 'shape': "
                                     "'%s', 'gpu_time_ms': 1, 'call_count': 7}]}",
                                     types[i][0], types[i][1])));
        g_autoptr(ks_campaign) campaign = load(extract(profile), KS_EXTRACTION_CAMPAIGN);
        const struct ks_sweep *sweep = campaign->sweeps;
        struct ks_target target = ks_sweep_sample_target(KS_BACKEND_CUDA);
        g_autoptr(ks_family) family = ks_sweep_open(sweep, &target, NULL);
        g_autoptr(ks_problem) problem = ks_problem_open(family, sweep->shapes[0].json, 1, NULL);

        assert_int_equal(sweep->shape_count, 3);
        assert_true(sweep->shapes[0].weight == 7);
        assert_true(ks_problem_facts(problem)->has_tolerance);
    }
}

static void names_cannot_add_keys_to_a_family_file(void **state)
{
    g_autoptr(ks_profile) profile = fixture_read(fixture_file(
        "{'model': 'a\\nbogus: 1\\u2028bogus: 2\\u0085bogus: 3\\ufffe', 'dtype': 'bf16', "
        "'kernels': [{'name': '../b\\rbogus: 4', 'op_type': 'matmul', 'shape': 'M=1, N=1, K=1', "
        "'gpu_time_ms': 1}]}"));
    g_autoptr(ks_campaign) campaign = load(extract(profile), KS_EXTRACTION_CAMPAIGN);

    assert_int_equal(campaign->sweeps->shape_count, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_campaign_that_nobody_edited_is_replaced),
        cmocka_unit_test(the_plan_adds_times_and_rounds_once),
        cmocka_unit_test(a_folder_is_a_campaign_with_the_model_s_shape_and_tolerance),
        cmocka_unit_test(folders_are_one_sweep_until_edited_and_edits_are_kept),
        cmocka_unit_test(a_given_shape_fills_the_gap_and_what_is_assumed_is_said),
        cmocka_unit_test(a_request_narrows_the_plan),
        cmocka_unit_test(every_type_s_folder_stands_alone_with_a_tolerance),
        cmocka_unit_test(names_cannot_add_keys_to_a_family_file),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
