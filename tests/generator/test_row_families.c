/* The families of row operators: what their checks catch, and which shapes their spaces cover. */
#include "generator/campaign.h"
#include "generator/problem.h"
#include "tests/support/program.h"

#define ONE_INSTANCE "parameters: {lanes: 16, loads: 2}\n"
#define NO_TAIL "common/row_kernel.cc", "0, rest);", "0, 0);"

static const struct fault {
    const char *family, *choices;
    const char *file, *right, *wrong;
} faults[] = {
    {"layernorm", ONE_INSTANCE "shapes: {batch: 64, dim: 1025}", NO_TAIL},
    {"layernorm", ONE_INSTANCE "shapes: {batch: 1, dim: 65536}", "layernorm/operator.h",
     "(x - mean) *", "x *"},
    {"rmsnorm", ONE_INSTANCE "dtype: fp16\nshapes: {m: 64, n: 513}", NO_TAIL},
    {"softmax", ONE_INSTANCE "shapes: {rows: 64, cols: 513}", NO_TAIL},
    /* Only the results under a thousandth of the largest are lost. */
    {"softmax", ONE_INSTANCE "shapes: {rows: 1, cols: 50257}", "softmax/operator.h",
     "return exponential", "return x < peak - 7 ? 0 : exponential"},
    {"softmax", ONE_INSTANCE "shapes: {rows: 8, cols: 64}", "common/row_exponents.h",
     "{-largest_float, 0}", "{0, 0}"},
    {"cross_entropy", ONE_INSTANCE "shapes: {batch: 32, vocab: 50257}", NO_TAIL},
    {"cross_entropy", ONE_INSTANCE "shapes: {batch: 4, vocab: 1000}", "cross_entropy/operator.h",
     "labels[row]", "labels[row] ^ 1"},
    {"reduce", ONE_INSTANCE "shapes: {m: 64, n: 4097}", NO_TAIL},
    {"rotary_embedding",
     "parameters: {tile_positions: 8, tile_pairs: 32}\n"
     "shapes: {batch: 1, heads: 2, seq_len: 9, head_dim: 8}",
     "rotary_embedding/rotary_embedding.cc", "sin[(top + i)", "sin[(i)"},
};

/* A copy of the family with the fault, and a campaign for it. */
static const char *plant(const struct fault *fault)
{
    const char *folder = test_folder();
    g_autofree char *text = NULL;

    assert_exits(test_run("cp", "-R", (KS_TEST_ROOT "/kernels/common"),
                          test_format(KS_TEST_ROOT "/kernels/%s", fault->family), folder),
                 0);
    assert_true(g_file_get_contents(test_format("%s/%s", folder, fault->file), &text, NULL, NULL));

    g_autoptr(GString) source = g_string_new(text);
    assert_int_equal(g_string_replace(source, fault->right, fault->wrong, 0), 1);
    test_write(folder, fault->file, source->str);
    return test_write(folder, "c.yaml",
                      test_format("family: ./%s\n%s\n", fault->family, fault->choices));
}

static void planted_faults_are_wrong(void **state)
{
#ifdef __SANITIZE_ADDRESS__
    skip(); /* The sanitizers see nothing of kernels. */
#endif
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        const char *out = test_folder();
        struct test_program *run =
            test_run(KSWEEP, "run", plant(&faults[i]), "--device", "cpu", "--out", out);

        if (test_number(test_report(out), "counts/wrong") != 1)
            fail_msg("fault %zu: %s%s", i, test_out(run), test_err(run));
    }
}

struct search {
    const struct ks_problem *problem;
    bool has_found;
};

static bool is_ruled_out(void *context, int64_t instance)
{
    struct search *search = context;
    const char *constraint;

    search->has_found = ks_problem_allows(search->problem, instance, &constraint, NULL) == 1;
    return !search->has_found;
}

static void check_coverage(const struct ks_sweep *sweep, const char *arch, int64_t units)
{
    struct ks_target target;

    assert_int_equal(ks_target_parse(arch, &target, NULL), 0);

    g_autoptr(ks_family) family = ks_sweep_open(sweep, &target, NULL);
    for (size_t i = 0; i < sweep->shape_count; i++) {
        g_autoptr(ks_problem) problem = ks_problem_open(family, sweep->shapes[i].json, units, NULL);
        struct search search = {problem, false};

        ks_space_walk(ks_family_space(family), is_ruled_out, &search, NULL);
        if (!search.has_found)
            fail_msg("%s: no instance for %s on %s", sweep->place, sweep->shapes[i].json, arch);
    }
}

#define SIZES "[1, 3, 9, 40, 70, 130, 520, 1001, 4096, 50257]"
#define SWEEP(family, rows, length)                                                  \
    "- {family: " family ", shapes: [{" rows ": " SIZES ", " length ": " SIZES "}, " \
    "{" rows ": [1, 3], " length ": [1e6, 3e7, 3e9]}, "                              \
    "{" rows ": [1e6, 3e9], " length ": [1, 3]}, {" rows ": 3000, " length ": 1e6}]}\n"

static void every_shape_has_an_instance_on_each_gpu(void **state)
{
    g_autofree char *text =
        g_strconcat("sweeps:\n", SWEEP("layernorm, dtype: fp32", "batch", "dim"),
                    SWEEP("softmax, layout: c", "rows", "cols"), SWEEP("reduce", "m", "n"),
                    SWEEP("reduce, layout: c, dtype: fp32", "m", "n"), NULL);
    struct ks_error err;
    g_autoptr(ks_campaign) campaign =
        ks_campaign_load(test_write(test_folder(), "c.yaml", text), &err);

    assert_succeeds(campaign ? 0 : -1, err);
    for (size_t i = 0; i < campaign->sweep_count; i++) {
        check_coverage(&campaign->sweeps[i], "sm_90a", 132);
        check_coverage(&campaign->sweeps[i], "gfx942", 304);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planted_faults_are_wrong),
        cmocka_unit_test(every_shape_has_an_instance_on_each_gpu),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
