#include "tests/generator/fixture.h"

#define GEMM "family: gemm\n"
#define SHAPE "shapes: {m: 1, n: 2, k: 3}\n"

static const char *shapes_of(const struct ks_sweep *sweep)
{
    const char *all = "";

    for (size_t i = 0; i < sweep->shape_count; i++)
        all = test_format("%s%s", all, sweep->shapes[i].json);
    return all;
}

static struct ks_hash hash_of(const char *text)
{
    g_autoptr(ks_campaign) campaign = fixture_load(fixture_write(text));

    return campaign->sweeps[0].hash;
}

static void the_built_in_family_opens_on_every_back_end(void **state)
{
    static const char *const archs[] = {"cpu", "sm_90a", "gfx942"};
    g_autoptr(ks_campaign) campaign = fixture_load(KS_TEST_ROOT "/examples/gemm.yaml");
    struct ks_call call;

    assert_int_equal(campaign->sweeps[0].backends, 7);
    for (size_t i = 0; i < G_N_ELEMENTS(archs); i++) {
        g_autoptr(ks_family) family = fixture_family(campaign, archs[i]);
        g_autoptr(ks_problem) problem =
            ks_problem_open(family, campaign->sweeps[0].shapes[0].json, 8, NULL);

        assert_true(ks_space_walk(ks_family_space(family), NULL, NULL, NULL) > 1);
        assert_int_equal(ks_problem_call(problem, KS_UNIT_REFERENCE, &call, NULL), 0);
    }
}

static void choices_apply_where_they_can(void **state)
{
    const char *folder = test_folder();

    test_write(folder, "f/k.c", "");
    test_write(folder, "f/k.cu", "");
    test_write(folder, "f/family.yaml",
               CPU_HEAD ARGUMENTS
               "options: {dtype: [fp32, bf16]}\nflags: -a\nparameters: {p: [1, 2]}\n"
               "gpu:\n  source: k.cu\n  launch: {grid: 1, block: 1}\n"
               "  runtime_parameters: {q: [1, 2]}\n");

    g_autoptr(ks_campaign) campaign = fixture_load(
        test_write(folder, "c.yaml",
                   "family: f\nDTYPE: bfloat16\nparameters: {Q: [1, 2, 3, 4]}\nconstraints: [q > "
                   "1]\nflags: -b\n"
                   "cpu: {parameters: {p: 7}, compiler: ./bin/cc}\nhip: {constraints: [q > 3]}\n"));
    g_autoptr(ks_family) cpu = fixture_family(campaign, "cpu");
    g_autoptr(ks_family) cuda = fixture_family(campaign, "sm_90a");
    g_autoptr(ks_family) hip = fixture_family(campaign, "gfx942");
    const struct ks_family_facts *facts = ks_family_facts(cpu);

    assert_string_equal(facts->options[0].value.string, "bf16");
    assert_string_equal(facts->recipe.flags[1], "-b");
    assert_string_equal(facts->recipe.compiler, test_format("%s/bin/cc", folder));
    assert_null(ks_family_facts(cuda)->recipe.compiler);
    assert_string_equal(fixture_macros(cpu, 0), "#define p 7\n");
    assert_int_equal(ks_space_walk(ks_family_space(cuda), NULL, NULL, NULL), 6);
    assert_int_equal(ks_space_walk(ks_family_space(hip), NULL, NULL, NULL), 2);
    assert_string_equal(shapes_of(campaign->sweeps), "{\"n\":64}");
}

static void a_parameters_values_may_be_worked_out(void **state)
{
    static const char *const rows[][2] = {
        {"range(8, 40, 8)", "#define p 16\n"},
        {"[2**i for i in range(4, 7)]", "#define p 32\n"},
        {"'[3 * i for i in (1, 2)]'", "#define p 6\n"},
        {"[a, '(1, 2)']", "#define p (1, 2)\n"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(ks_campaign) campaign = fixture_load(
            fixture_write(test_format(CPU_HEAD ARGUMENTS "parameters:\n  p: %s\n", rows[i][0])));
        g_autoptr(ks_family) family = fixture_family(campaign, "cpu");

        assert_string_equal(fixture_macros(family, 1), rows[i][1]);
    }
}

static void a_parameter_that_nothing_mentions_gets_a_notice(void **state)
{
    static const char *const built_in[] = {
        "attention", "ck-fmha", "ck-gemm", "cross_entropy",    "fused_mlp", "gemm",
        "layernorm", "reduce",  "rmsnorm", "rotary_embedding", "softmax"};
    const char *folder = test_folder();

    test_write(folder, "k.c", "int a = TILE + tiles + depth;");

    g_autoptr(ks_campaign) campaign = fixture_load(test_write(
        folder, "k.yaml",
        CPU_HEAD ARGUMENTS "parameters: {tile: [1, 2], depth: [1, 2], ways: [1, 2], one: 1}\n"
                           "macros: {WAYS: 2 * ways}\n"));
    assert_contains(campaign->notes[0], "mentions the parameter 'tile'");
    assert_null(campaign->notes[1]);
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++) {
        g_autoptr(ks_campaign) quiet =
            fixture_load(fixture_write(test_format("family: %s", built_in[i])));

        assert_null(quiet->notes[0]);
    }
}

static void a_shape_has_one_text(void **state)
{
    static const char *const rows[][2] = {
        {GEMM "shapes: [{K: 1e3, N: '4*1024', M: 1_0}, {m: 10.0, n: 4096, k: 1000}]",
         "{\"m\":10,\"n\":4096,\"k\":1000,\"batch\":1}"},
        {GEMM "shapes: {k: [1, 2], n: 3, m: [4, 5]}",
         "{\"m\":4,\"n\":3,\"k\":1,\"batch\":1}{\"m\":4,\"n\":3,\"k\":2,\"batch\":1}{\"m\":5,\"n\":"
         "3,\"k\":1,\"batch\":1}{\"m\":5,"
         "\"n\":3,\"k\":2,\"batch\":1}"},
        {GEMM "shapes: {m: range(1, 3), n: [2**i for i in range(3, 4)], k: 5}",
         "{\"m\":1,\"n\":8,\"k\":5,\"batch\":1}{\"m\":2,\"n\":8,\"k\":5,\"batch\":1}"},
        {GEMM, ""},
        {"source: k.c\nentry: k\n" ARGUMENTS
         "flops: n * rate * units if causal and mask == 'top' else 0\n"
         "shapes: {mask: top, rate: .5, causal: True, units: 3, N: 2}",
         "{\"mask\":\"top\",\"rate\":0.5,\"causal\":true,\"units\":3,\"n\":2}"},
        {"source: k.c\nentry: k\narguments: {name: y, type: i8, shape: 4, role: out}\nshapes: [{}]",
         "{}"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(ks_campaign) campaign = fixture_load(fixture_write(rows[i][0]));

        assert_string_equal(shapes_of(campaign->sweeps), rows[i][1]);
    }
}

static void weights_add_up_and_are_no_part_of_a_shape(void **state)
{
#define OWN "source: k.c\nentry: k\n" ARGUMENTS
    static const struct {
        const char *text, *shapes;
        double weights[2];
    } rows[] = {
        {OWN "shapes: [{n: 1}, {n: 2, weight: 0}, {n: 1}]", "{\"n\":1}{\"n\":2}", {2, 0}},
        {OWN "shapes: [{Weight: 4*8, n: [1, 2]}, {n: 2, weight: .5}]",
         "{\"n\":1}{\"n\":2}",
         {32, 32.5}},
        {OWN "dims: [n]\nshape_defaults: {weight: 3}\nshapes: [{n: 1}, {n: 2, weight: '1e3'}]",
         "{\"n\":1}{\"n\":2}",
         {3, 1000}},
        {OWN "flops: weight\nshapes: {n: 1, weight: [5, 6]}",
         "{\"n\":1,\"weight\":5}{\"n\":1,\"weight\":6}",
         {1, 1}},
    };
    static const char *const bad[] = {"-1", "many", "[1, 2]", "true", "1e31", "''", ".nan", "~"};

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(ks_campaign) campaign = fixture_load(fixture_write(rows[i].text));

        assert_string_equal(shapes_of(campaign->sweeps), rows[i].shapes);
        for (int shape = 0; shape < 2; shape++)
            assert_true(campaign->sweeps->shapes[shape].weight == rows[i].weights[shape]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        struct ks_error err;

        assert_null(ks_campaign_load(
            fixture_write(test_format(OWN "shapes: {n: 1, weight: %s}", bad[i])), &err));
        assert_non_null(strstr(err.text, "a weight must be one number"));
    }
}

static void equal_sweeps_pool_their_shapes(void **state)
{
    const char *path = fixture_write(GEMM SHAPE "sweeps:\n"
                                                "- {dtype: bf16}\n"
                                                "- {dtype: fp16}\n"
                                                "- shapes: {m: [1, 9], n: 2, k: 3}\n");
    g_autoptr(ks_campaign) campaign = fixture_load(path);

    assert_int_equal(campaign->sweep_count, 2);
    assert_int_equal(campaign->sweeps[0].shape_count, 2);
    assert_string_equal(campaign->sweeps[0].shapes[1].place, test_format("%s:6", path));
    assert_string_equal(campaign->sweeps[1].place, test_format("%s:5", path));
    assert_int_equal(campaign->sweeps[1].shape_count, 1);
}

static void the_hash_follows_meaning_not_layout(void **state)
{
    static const char *const others[] = {"dtype: fp16", "flags: -g", "cache: warm",
                                         "constraints: m > 1", "parameters: {stages: 2}"};
    struct ks_hash plain = hash_of(GEMM SHAPE);

    assert_string_equal(hash_of("# a note\n{\"Dtype\": \"BF16\", flags: [], family: GEMM}").hex,
                        plain.hex);
    assert_string_equal(hash_of(CPU_HEAD ARGUMENTS "flags: -a -b").hex,
                        hash_of("flags: [-a, -b]\ndescription: x\n" ARGUMENTS CPU_HEAD).hex);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        assert_string_not_equal(hash_of(test_format(GEMM "%s", others[i])).hex, plain.hex);
}

static void bad_campaigns_are_blamed_at_their_line(void **state)
{
    static const struct refusal rows[] = {
        {"", 1, "the file is empty"},
        {"- gemm", 1, "not a map"},
        {"famly: gemm", 1, "needs the key 'family'"},
        {"\nfamily: gem", 2, "unknown built-in family 'gem'; did you mean 'gemm'?"},
        {"\nfamily: support", 2, "unknown built-in family"},
        {"\nfamily: gone.yaml", 2, "gone.yaml: there is no such file"},
        {GEMM "shapes: {m: range(0), n: 1, k: 1}", 2, "must give from 1 to 100000 values"},
        {GEMM "shapes: {m:1, n:2, k:3}", 2, "put ': ' after a dimension's name"},
        {GEMM "dtpye: bf16", 2, "did you mean 'dtype'?"},
        {GEMM "source: k.c", 2, "unknown key 'source'"},
        {GEMM "dtype: i8", 2, "dtype cannot be 'i8'; the family allows"},
        {GEMM "dtype: [bf16, fp16]", 2, "under 'sweeps'"},
        {GEMM "parameters: {stage: [2]}", 2, "unknown parameter 'stage'; did you mean 'stages'?"},
        {GEMM "cpu: {parameters: {stages: [2]}}", 2, "unknown parameter 'stages'"},
        {GEMM "parameters: {stages: {min: 3}}", 2, "needs the key 'max'"},
        {GEMM "constraints: tile_row > 2", 2, "did you mean 'tile_rows'?"},
        {GEMM "constraints: tile_rows > stages", 2, "no one back end has all the names"},
        {GEMM "constraints: stages >", 2, "expected a value"},
        {GEMM "sweeps: []", 2, "from 1 to 1000 sweeps"},
        {GEMM "sweeps: [bf16]", 2, "a sweep must be a map"},
        {"sweeps:\n- " GEMM "- " SHAPE, 3, "needs the key 'family'"},
        {GEMM "shapes:\n- [1, 2, 3]", 3, "a shape must be a map"},
        {GEMM "shapes:\n- {m: 1, n: 2, k: 3}\n- {m: 1, n: 2}", 4, "no value for 'k'"},
        {GEMM "shapes: {m: 1, n: 2, k: 3, heads: 4}", 2,
         "unknown dimension 'heads'; known: m, n, k, batch"},
        {GEMM "shapes: {m: 1, M: 1, n: 2, k: 3}", 2, "'M' is given twice"},
        {GEMM "shapes: {m: 4,096, n: 2, k: 3}", 2, "write numbers with no comma"},
        {GEMM "shapes: {m: {min: 1}, n: 2, k: 3}", 2, "a number or a word"},
        {GEMM "shapes: {m: 4k, n: 2, k: 3}", 2, "must be an integer, not '4k'"},
        {GEMM "shapes: {m: 0, n: 2, k: 3}", 2, "must be at least 1"},
        {GEMM "shapes: {m: 2**64, n: 2, k: 3}", 2, "does not fit"},
        {GEMM "shapes: {m: 9223372036854775807, n: 2, k: 3}", 2, "larger than any memory"},
        {GEMM "shapes: {m: 1e30, n: 2, k: 3}", 2, "must be at most"},
        {CPU_HEAD ARGUMENTS "flops: n * depth", 5, "unknown name 'depth'"},
        {"source: k.c\nentry: k\n" ARGUMENTS "shapes: {n: 1, m: 2}", 4, "unknown dimension 'm'"},
    };

    fixture_assert_refusals(rows, G_N_ELEMENTS(rows));
}

static void shapes_have_a_limit(void **state)
{
    const char *values = "1";

    for (int i = 2; i <= 100; i++)
        values = test_format("%s, %d", values, i);

    const struct refusal row = {test_format(GEMM "shapes: {m: &v [%s], n: *v, k: *v}", values), 2,
                                "at most 100000 shapes"};
    fixture_assert_refusals(&row, 1);
}

static void a_missing_file_is_bad_input(void **state)
{
    struct ks_error err;

    assert_null(ks_campaign_load(test_format("%s/gone.yaml", test_folder()), &err));
    assert_int_equal(err.code, EINVAL);
    assert_contains(err.text, "gone.yaml: No such file");
}

static void free_options_and_dimensions_have_defaults(void **state)
{
    const char *folder = test_folder();

    test_write(folder, "f/k.c", "");
    test_write(
        folder, "f/family.yaml",
        CPU_HEAD ARGUMENTS
        "options: {filter: {default: '*'}}\ndims: [n, mask]\nshape_defaults: {mask: none}\n");

    g_autoptr(ks_campaign) campaign = fixture_load(test_write(
        folder, "c.yaml",
        "family: f\nsweeps:\n- {}\n- {filter: a*, shapes: [{n: 1}, {n: 1, MASK: top}]}\n"));
    g_autoptr(ks_family) family = fixture_family(campaign, "cpu");
    assert_string_equal(ks_family_facts(family)->options[0].value.string, "*");
    assert_contains(campaign->sweeps[1].spec.document, "\"filter\":[\"a*\"]");
    assert_string_equal(shapes_of(&campaign->sweeps[1]),
                        "{\"n\":1,\"mask\":\"none\"}{\"n\":1,\"mask\":\"top\"}");
    fixture_assert_refusals(
        (struct refusal[]){
            {CPU_HEAD "options: {x: {default: ''}}", 4, "'x' has no value"},
            {CPU_HEAD ARGUMENTS "instance_name: str(n)", 5, "cannot depend on 'n'"},
            {CPU_HEAD ARGUMENTS "flops: values(n)", 5, "expected a parameter's name"}},
        3);
}

static void a_default_may_follow_an_earlier_dimension(void **state)
{
    g_autoptr(ks_campaign) campaign =
        fixture_load(fixture_write(OWN "dims: [n, k]\nshape_defaults: {k: n}\n"
                                       "shapes: [{n: [1, 2]}, {n: 3, k: 4}, {n: 5, k: n}]"));

    assert_string_equal(shapes_of(campaign->sweeps), "{\"n\":1,\"k\":1}{\"n\":2,\"k\":2}"
                                                     "{\"n\":3,\"k\":4}{\"n\":5,\"k\":\"n\"}");
}

static void a_quiet_default_is_left_out_of_a_label(void **state)
{
    static const char *const rows[][3] = {
        {"true", "{k: 1, n: 2}", "n=2"},
        {"true", "{k: 3, n: 2}", "k=3 n=2"},
        {"false", "{k: 1, n: 2}", "k=1 n=2"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(ks_family) family =
            fixture_open(test_format(CPU_HEAD ARGUMENTS
                                     "dims: [k, n]\nshape_defaults: {k: 1}\nquiet_defaults: %s",
                                     rows[i][0]),
                         "cpu");
        g_autoptr(ks_problem) problem = ks_problem_open(family, rows[i][1], 1, NULL);

        assert_string_equal(ks_problem_facts(problem)->label, rows[i][2]);
        assert_int_equal(ks_problem_facts(problem)->dim_count, 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_built_in_family_opens_on_every_back_end),
        cmocka_unit_test(choices_apply_where_they_can),
        cmocka_unit_test(free_options_and_dimensions_have_defaults),
        cmocka_unit_test(a_default_may_follow_an_earlier_dimension),
        cmocka_unit_test(a_quiet_default_is_left_out_of_a_label),
        cmocka_unit_test(a_parameters_values_may_be_worked_out),
        cmocka_unit_test(a_parameter_that_nothing_mentions_gets_a_notice),
        cmocka_unit_test(a_shape_has_one_text),
        cmocka_unit_test(weights_add_up_and_are_no_part_of_a_shape),
        cmocka_unit_test(equal_sweeps_pool_their_shapes),
        cmocka_unit_test(the_hash_follows_meaning_not_layout),
        cmocka_unit_test(bad_campaigns_are_blamed_at_their_line),
        cmocka_unit_test(shapes_have_a_limit),
        cmocka_unit_test(a_missing_file_is_bad_input),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
