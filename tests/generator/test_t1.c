/* T1 files as families. Fixtures are in YAML's flow style, which spares JSON's quotes. */
#include <glib/gstdio.h>
#include <string.h>

#include "tests/generator/fixture.h"

#define SHARED KS_TEST_ROOT "/../shared/data/t1/"

/* Lines 1 and 2; the kernel's further keys start on line 3. */
#define SPACE(parameters, more) "{ConfigurationSpace: {TuningParameters: [" parameters "]" more "}"
#define TILED                                                                                     \
    SPACE("{Name: block_size_x, Values: '[64, 32]'}, {Name: tile, Values: 'range(3, 6, 2)'}", "") \
    ",\nKernelSpecification: {Language: CUDA, KernelName: k, KernelFile: k.cu,\n"
#define ONE_BLOCK "GlobalSize: {X: 1}, LocalSize: {X: 1}, "
#define Y "{Name: y, Type: float, MemoryType: Vector, Size: 2, AccessType: WriteOnly}"
#define ONLY_Y "Arguments: [" Y "]"
#define WITH_ARGUMENT(keys) TILED ONE_BLOCK "Arguments: [" Y ",\n{" keys "}]}}"

static int64_t count_instances(const char *path)
{
    struct ks_error err;
    g_autoptr(ks_campaign) campaign = ks_campaign_load_with(path, true, NULL, &err);

    assert_succeeds(campaign ? 0 : -1, err);

    g_autoptr(ks_family) family = fixture_family(campaign, "sm_90a");
    return ks_space_walk(ks_family_space(family), NULL, NULL, NULL);
}

/* That of the first instance. It lasts until the next. */
static const struct ks_call *first_call(const struct ks_family *family)
{
    static struct ks_call call;
    struct ks_error err;
    g_autoptr(ks_problem) problem = ks_problem_open(family, "{}", 1, &err);

    assert_succeeds(problem ? ks_problem_call(problem, 0, &call, &err) : -1, err);
    return &call;
}

static const char *joined(const char *const *words)
{
    g_autofree char *text = g_strjoinv(" ", (char **)words);

    return test_format("%s", text);
}

static void published_spaces_have_their_counts(void **state)
{
    g_autofree char *table = NULL;

    if (!g_file_get_contents(SHARED "expected.tsv", &table, NULL, NULL)) {
        print_message("needs %s\n", SHARED);
        skip();
    }

    g_auto(GStrv) rows = g_strsplit(g_strstrip(table), "\n", -1);
    assert_true(g_strv_length(rows) > 1);
    for (char **row = rows + 1; *row; row++) {
        g_auto(GStrv) cells = g_strsplit(*row, "\t", -1);
        int64_t count = count_instances(test_format(SHARED "%s", cells[0]));

        assert_string_equal(test_format("%s %" G_GINT64_FORMAT, cells[0], count),
                            test_format("%s %s", cells[0], cells[1]));
    }
}

static void a_space_needs_no_kernel_and_follows_python(void **state)
{
    static const struct {
        const char *text;
        int64_t count;
    } rows[] = {
        {SPACE("{Name: a, Values: '[1] + [2 * i for i in range(1, 4)]'}", ""), 4},
        {SPACE("{Name: a, Values: [1, 2, 2]}, {Name: b, Values: '7'}", ", Conditions: null"), 2},
        {SPACE("{Name: a, Values: 'range(-3, 0)'}", ", Conditions: [{Expression: a % 3 == 1}]"), 1},
        {SPACE("{Name: s, Values: \"['1', 'true', 'x']\"}",
               ", Conditions: [{Expression: \"s in ['x', 'true']\"}, {Expression: \"s != 'x'\"}]"),
         2},
        /* Kernel Tuner's own limit on threads. */
        {SPACE("{Name: block_size_x, Values: '[32, 64]'}, {Name: block_size_z, Values: '[1, 32]'}",
               ""),
         3},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_int_equal(count_instances(fixture_write(test_format("%s}", rows[i].text))),
                         rows[i].count);
}

static void a_problem_size_launches_as_kernel_tuner_does(void **state)
{
    g_autoptr(ks_family) family =
        fixture_open(TILED ONE_BLOCK "ProblemSize: [1000, 'tile + 4'], SharedMemory: 48,"
                                     "GridDivX: [block_size_x, 'tile - 1'], " ONLY_Y "}}",
                     "sm_90a");
    const struct ks_call *call = first_call(family);

    assert_memory_equal(call->launches[0].grid, ((int64_t[]){8, 7, 1}),
                        sizeof call->launches[0].grid);
    assert_memory_equal(call->launches[0].block, ((int64_t[]){64, 1, 1}),
                        sizeof call->launches[0].block);
    assert_int_equal(call->launches[0].shared_bytes, 48);
    assert_string_equal(fixture_macros(family, 0),
                        "#define block_size_x 64\n#define tile 3\n#define kernel_tuner 1\n"
                        "#define grid_size_x 8\n#define block_size_y 1\n#define grid_size_y 7\n"
                        "#define block_size_z 1\n#define grid_size_z 1\n");
}

static void a_global_size_counts_blocks_or_threads(void **state)
{
    static const char *const types[] = {"null", "CUDA", "OpenCL"};
    static const int64_t grids[][3] = {{640, 3, 1}, {640, 3, 1}, {10, 2, 1}};

    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        g_autoptr(ks_family) family =
            fixture_open(test_format(TILED "GlobalSizeType: %s, GlobalSize: {X: '640', Y: tile},"
                                           "LocalSize: {X: block_size_x, Y: '2'}, " ONLY_Y "}}",
                                     types[i]),
                         "gfx942");

        assert_memory_equal(first_call(family)->launches[0].grid, grids[i], sizeof grids[i]);
        assert_memory_equal(first_call(family)->launches[0].block, ((int64_t[]){64, 2, 1}),
                            sizeof grids[i]);
        assert_string_equal(fixture_macros(family, 0), "#define block_size_x 64\n#define tile 3\n");
    }
}

static void arguments_get_their_types_sizes_roles_and_fills(void **state)
{
    g_autoptr(ks_family) family = fixture_open(
        TILED "ProblemSize: 100, SharedMemory: 4, Arguments: ["
              "{Name: out put, Type: float16, MemoryType: Vector, Size: 2, FillValue: 1.5},"
              "{Type: half, MemoryType: Vector, AccessType: ReadOnly, FillType: Random,"
              " Size: 'ProblemSize[0] + max(tile) - 1'},"
              "{Type: double2, MemoryType: Local, Size: tile},"
              "{Name: c, Type: custom, TypeSize: 12, MemoryType: Vector, MemType: Constant,"
              " Size: 3, FillType: Random, FillValue: 9},"
              "{Name: s, Type: uint16, MemoryType: Symbol, FillValue: 5},"
              "{Name: n, Type: int64, MemoryType: Scalar, FillValue: -7.0}]}}",
        "sm_90a");
    const struct ks_call *call = first_call(family);
    const struct ks_argument *a = call->arguments;
    size_t passed;

    assert_int_equal(call->count, 5);
    assert_string_equal(ks_family_signature(family, &passed)[3].name, "n");
    assert_int_equal(passed, 4);
    assert_string_equal(a[0].signature.name, "out_put");
    assert_string_equal(a[0].signature.type->name, "fp32");
    assert_true(a[0].count == 32 && a[0].signature.role == KS_INOUT && a[0].fill_min == 1.5);
    assert_string_equal(a[1].signature.type->name, "fp16");
    assert_true(a[1].count == 104 && a[1].signature.role == KS_IN && a[1].fill == KS_FILL_NORMAL);
    assert_int_equal(call->launches[0].shared_bytes, 4 + 3 * 16);
    assert_string_equal(a[2].symbol, "c");
    assert_true(a[2].count == 36 && !a[2].is_withheld && a[2].fill_min == 0 && a[2].fill_max == 9);
    assert_true(a[3].count == 1 && a[3].is_withheld && a[3].fill_min == 5);
    assert_memory_equal(a[4].scalar, &(int64_t){-7}, sizeof(int64_t));
}

static void references_and_files_give_values_on_any_worker(void **state)
{
    const char *path = fixture_write(
        TILED ONE_BLOCK "Arguments: [" Y ", {Name: w, Type: float, MemoryType: Vector, Size: 1},"
                        "{Type: int8, MemoryType: Vector, AccessType: ReadOnly,"
                        " FillType: BinaryRaw, DataSource: x.bin}],"
                        "ReferenceArguments: [{TargetName: y, FillType: Generator,"
                        " DataSource: 2 * i + 3, ValidationThreshold: 0.5,"
                        " ValidationMethod: SideBySideRelativeComparison}]}}");
    g_autofree char *folder = g_path_get_dirname(path);

    assert_true(g_file_set_contents(test_format("%s/x.bin", folder), "\1\0\3", 3, NULL));

    struct ks_campaign *campaign = fixture_load(path);
    g_autoptr(ks_family) family = fixture_family(campaign, "sm_90a");
    ks_campaign_destroy(campaign);
    g_autoptr(ks_problem) problem = ks_problem_open(family, "{}", 1, NULL);
    float expected[2];
    char given[2];

    assert_non_null(ks_family_facts(family)->recipe.reference_entry);
    assert_true(ks_problem_facts(problem)->rtol == 0.5 && ks_problem_facts(problem)->atol == 1e-4);
    assert_int_equal(first_call(family)->arguments[1].signature.role, KS_SCRATCH);
    assert_int_equal(ks_problem_given(problem, 0, KS_GIVEN_EXPECTED, 0, 2, expected, NULL), 0);
    assert_true(expected[0] == 3 && expected[1] == 5);
    assert_int_equal(ks_problem_given(problem, 2, KS_GIVEN_FILL, 1, 2, given, NULL), 0);
    assert_memory_equal(given, "\0\3", 2);
}

static void inputs_that_would_check_nothing_are_drawn_or_noted(void **state)
{
    static const struct {
        const char *fill, *note;
        enum ks_fill_kind kind;
    } rows[] = {
        {"FillType: Constant, FillValue: 0.0", "c.yaml:3: every vector is zero", KS_FILL_NORMAL},
        {"FillType: Constant, FillValue: 1", "c.yaml:3: every vector is constant", KS_FILL_UNIFORM},
        {"FillType: Random", NULL, KS_FILL_UNIFORM},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(ks_campaign) campaign = fixture_load(fixture_write(test_format(
            WITH_ARGUMENT("Type: float, MemoryType: Vector, AccessType: ReadOnly, Size: 2, %s"),
            rows[i].fill)));
        g_autoptr(ks_family) family = fixture_family(campaign, "sm_90a");

        assert_int_equal(first_call(family)->arguments[1].fill, rows[i].kind);
        if (rows[i].note)
            assert_contains(campaign->notes[0], rows[i].note);
        else
            assert_null(campaign->notes[0]);
    }
}

static void options_lose_their_target_and_reach_amd_in_part(void **state)
{
    static const char text[] =
        TILED ONE_BLOCK ONLY_Y ", CompilerOptions: ['-std=c++11 -D A=1', -arch, sm_70, '-DB=a b',"
                               "--use_fast_math, -O3, -Ino-such-folder, -I/usr]}}";
    g_autoptr(ks_family) cuda = fixture_open(text, "sm_90a");
    g_autoptr(ks_family) hip = fixture_open(text, "gfx942");

    assert_string_equal(joined(ks_family_facts(cuda)->recipe.flags),
                        "-std=c++11 -DA=1 -DB=a b --use_fast_math");
    assert_string_equal(joined(ks_family_facts(hip)->recipe.flags), "-DA=1 -DB=a b -ffast-math");
    assert_string_equal(joined(ks_family_facts(hip)->recipe.include), "/usr");
}

static const char *kernel_found(const char *path)
{
    g_autoptr(ks_campaign) campaign = fixture_load(path);
    struct ks_bytes code = campaign->sweeps->spec.files[0].content;

    return test_format("%.*s", (int)code.size, (const char *)code.data);
}

static void the_kernel_is_sought_here_then_beside_then_above(void **state)
{
    const char *top = test_folder(), *here = test_folder();
    const char *path = test_write(top, "inner/t.json", TILED ONE_BLOCK ONLY_Y "}}");
    g_autofree char *before = g_get_current_dir();

    assert_int_equal(g_chdir(here), 0);
    test_write(top, "k.cu", "above");
    assert_contains(kernel_found(path), "above");
    test_write(top, "inner/k.cu", "beside");
    assert_contains(kernel_found(path), "beside");
    test_write(here, "k.cu", "here");
    assert_contains(kernel_found(path), "here");
    assert_int_equal(g_chdir(before), 0);
}

static void the_least_budget_of_each_kind_holds(void **state)
{
    g_autoptr(ks_campaign) campaign = fixture_load(
        fixture_write(TILED ONE_BLOCK ONLY_Y "}, Budget: [{Type: TuningDuration, BudgetValue: 90},"
                                             "{Type: ConfigurationFraction, BudgetValue: 0.5},"
                                             "{Type: ConfigurationCount, BudgetValue: 3}]}"));

    assert_true(campaign->time_limit_s == 90);
    assert_int_equal(campaign->budget, 2);
}

static void a_campaign_can_narrow_a_t1_file(void **state)
{
    g_autofree char *folder = g_path_get_dirname(fixture_write(TILED ONE_BLOCK ONLY_Y "}}"));

    assert_int_equal(
        count_instances(test_write(folder, "n.yaml", "family: c.yaml\nparameters: {tile: 1}\n")),
        2);
}

static void what_cannot_run_is_refused_at_its_line(void **state)
{
    static const struct refusal rows[] = {
        {"{KernelSpecification: {}}", 1, "needs a 'ConfigurationSpace'"},
        {SPACE("\n{Name: a, Values: 'range(1, n)'}", "") "}", 2, "unknown name 'n'"},
        {SPACE("\n{Name: a, Values: '[]'}", "") ",\nKernelSpecification: {KernelName: k,"
                                                "KernelFile: k.cu," ONE_BLOCK ONLY_Y "}}",
         2, "'a' has no value"},
        {SPACE("{Name: a, Values: '1'},\n{Name: a, Values: '2'}", "") "}", 2, "two parameters"},
        {SPACE("", "") "}", 1, "needs a 'KernelSpecification'"},
        {SPACE("", "") ", KernelSpecification: {\nLanguage: OpenCL}}", 2, "the language is OpenCL"},
        {SPACE("", "") ", KernelSpecification: {KernelName: k,\nKernelFile: no.cu}}", 2,
         "no kernel file 'no.cu'"},
        {TILED "ProblemSize: [4,\nnull]," ONLY_Y "}}", 4, "each item of ProblemSize"},
        {TILED ONLY_Y "}}", 2, "needs a 'ProblemSize' or a 'GlobalSize'"},
        {TILED "GlobalSize: {X: 1},\nLocalSize: {X: threads}," ONLY_Y "}}", 4,
         "unknown name 'threads'"},
        {TILED ONE_BLOCK "\nArguments: [{Type: int32, MemoryType: Scalar, FillValue: 1}]}}", 4,
         "nothing can be checked"},
        {WITH_ARGUMENT("Type: flaot, MemoryType: Vector"), 4, "did you mean 'float'?"},
        {WITH_ARGUMENT("Type: float4, MemoryType: Scalar"), 4, "not float4"},
        {WITH_ARGUMENT("Type: float, MemoryType: Vector"), 4, "needs the key 'Size'"},
        {WITH_ARGUMENT("Type: float, MemoryType: Vector, FillType: Script"), 4, "use BinaryRaw"},
        {WITH_ARGUMENT("Type: float, MemoryType: Vector, FillType: BinaryRaw, DataSource: no.bin"),
         4, "no such file"},
        {TILED ONE_BLOCK ONLY_Y ", ReferenceArguments: [\n{TargetName: z}]}}", 4, "named 'z'"},
        {TILED ONE_BLOCK ONLY_Y "},\nBudget: [{Type: ConfigurationFraction, BudgetValue: 2}]}", 4,
         "at most 1"},
    };

    fixture_assert_refusals(rows, G_N_ELEMENTS(rows));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(published_spaces_have_their_counts),
        cmocka_unit_test(a_space_needs_no_kernel_and_follows_python),
        cmocka_unit_test(a_problem_size_launches_as_kernel_tuner_does),
        cmocka_unit_test(a_global_size_counts_blocks_or_threads),
        cmocka_unit_test(arguments_get_their_types_sizes_roles_and_fills),
        cmocka_unit_test(references_and_files_give_values_on_any_worker),
        cmocka_unit_test(inputs_that_would_check_nothing_are_drawn_or_noted),
        cmocka_unit_test(options_lose_their_target_and_reach_amd_in_part),
        cmocka_unit_test(the_kernel_is_sought_here_then_beside_then_above),
        cmocka_unit_test(the_least_budget_of_each_kind_holds),
        cmocka_unit_test(a_campaign_can_narrow_a_t1_file),
        cmocka_unit_test(what_cannot_run_is_refused_at_its_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
