/* CPU libraries: what they export, and how their errors are told. */
#include <string.h>

#include "tests/worker/compile/rig.h"
#include "util/blobs.h"

#define ARGUMENTS                                        \
    "arguments:\n"                                       \
    "  - {name: y, type: fp32, shape: [n], role: out}\n" \
    "  - {name: factor, type: fp32, value: 1}\n"         \
    "  - {name: n, type: i64, value: n}\n"

static void plan(struct rig *rig, const char *source, const char *text, const char *more)
{
    test_write(rig->folder, source, text);
    rig_plan(rig, test_format("source: %s\nentry: fill\n" ARGUMENTS "%s", source, more), "cpu");
}

/* The last of three elements after a call with the factor 1.5. */
static float last_element(const struct ks_built *build, int expected_result)
{
    float y[3] = {0}, factor = 1.5F;
    void *buffer = y;
    long long n = 3;

    assert_int_equal(rig_call(build, (void *[]){&buffer, &factor, &n}, NULL), expected_result);
    return y[2];
}

static void test_a_source_must_not_override_a_parameter(void **state)
{
    static const struct {
        const char *text;
        bool is_refused;
    } cases[] = {
        {"#define tile 16", true},
        {"#if 1\n#endif\n  #  define tile 16 // the best so far", true},
        {"#ifndef tile\n#define tile 16\n#endif\n#define tiles 2\n#define ways 2", false},
        {"/*\n#define tile 16\n*/\n// #define tile 16", false},
        {"enum { given = tile };\n#undef tile\n#define tile (2 * given)", false},
    };
    struct rig *rig = *state;

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        test_write(rig->folder, "fill.c", cases[i].text);

        const char *problem =
            rig_try_plan(rig,
                         "source: fill.c\nentry: fill\nparameters: {tile: [4, 8]}\n"
                         "runtime_parameters: {ways: [1, 2]}\n" ARGUMENTS,
                         "cpu");
        if (cases[i].is_refused)
            assert_contains(problem, "fill.c defines the parameter tile itself");
        else
            assert_null(problem);
    }
}

static void test_c_library_computes_with_its_macros(void **state)
{
    struct rig *rig = *state;

    /* These parameters would wreck a wrapper that used plain words. */
    plan(rig, "src/fill.c",
         "#include <math.h>\n"
         "static void fill(float *restrict y, float f, long n)\n"
         "{ for (long i = 0; i < n; i++) y[i] = powf(f, (float)i) * args; }\n",
         "parameters: {args: [2, 4], stream: [1], visibility: [1], result: [1]}\n");
    rig_submit(rig, 0, 1);
    assert_float_equal(last_element(rig_find(rig, 0), 0), 4.5, 0);
    assert_float_equal(last_element(rig_find(rig, 1), 0), 9, 0);
    assert_int_equal(rig->builds[0].artifact.resources.registers, -1);
    assert_true(rig->builds[0].compile_s > 0);
    assert_contains(rig->pin.flags, "-O3");
    assert_null(strstr(rig->pin.flags, rig->folder));
    assert_null(strchr(rig->pin.compiler, '/'));
    assert_string_equal(rig->pin.headers, "");
}

static void test_cxx_library_exports_only_the_wrapper(void **state)
{
    struct rig *rig = *state;

    plan(rig, "fill.cpp",
         "#include <vector>\n"
         "namespace KSWEEP_NAMESPACE { struct Number { float value; }; }\n"
         "int fill(KSWEEP_NAMESPACE::Number *y, double f, int n)\n"
         "{ static std::vector<float> v; v.resize(n, f); y[2].value = v[2]; return n + 4; }\n",
         "");
    struct ks_built build = rig_build(rig, 0);
    assert_float_equal(last_element(&build, 7), 1.5, 0);
    g_autofree char *path = ks_blob_path(build.artifact.blob);
    assert_string_equal(
        rig_output(test_format("nm -D --defined-only --format=just-symbols %s", path)),
        "ksweep_call\nksweep_id\n");
}

static void test_reference_may_be_in_another_language(void **state)
{
    struct rig *rig = *state;

    test_write(rig->folder, "right.cc",
               "void right(float *y, float, long) { y[2] = float(tile); }");
    plan(rig, "fill.c", "int fill(float *y, float f, long n) { y[2] = f; return tile; }\n",
         "parameters: {tile: [1, 8, 9]}\nconstraints: [tile > 1]\n"
         "reference: {entry: right, source: right.cc}\n");
    rig_submit(rig, KS_UNIT_REFERENCE, 2);
    assert_float_equal(last_element(rig_find(rig, KS_UNIT_REFERENCE), 0), 8, 0);
    assert_float_equal(last_element(rig_find(rig, 2), 9), 1.5, 0);
}

static void test_wrong_signatures_do_not_compile(void **state)
{
    static const char source[] = "#if form == 0\nvoid fill(float *y, float f) {}\n"
                                 "#elif form == 1\nvoid fill(long y, float f, long n) {}\n"
                                 "#elif form == 2\nvoid fill(float *y, float f, long *n) {}\n"
                                 "#elif form == 3\nvoid fill(float *y, float f, long n);\n"
                                 "#endif\n";
    static const char *const names[] = {"fill.c", "fill.cc"};
    struct rig *rig = *state;

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        plan(rig, names[i], source, "parameters: {form: [0, 1, 2, 3, 4]}\n");
        rig_submit(rig, 0, 4);
        for (int unit = 0; unit <= 4; unit++)
            assert_int_equal(rig_find(rig, unit)->status, KS_COMPILE_ERROR);
        assert_contains(rig_find(rig, 3)->cause, "undefined reference to `fill");
    }
}

static void test_errors_name_the_users_line_and_group_by_cause(void **state)
{
    struct rig *rig = *state;

    plan(rig, "src/fill.c", "#if side\n#error too wide\n#else\n\n#error too wide\n#endif\n",
         "parameters: {side: [0, 1]}\n");
    struct ks_built first = rig_reject(rig, 0, "too wide"), second = rig_reject(rig, 1, "too wide");
    assert_string_equal(first.cause, second.cause);
    assert_contains(first.log, "fill.c:5");
    assert_contains(second.log, "fill.c:2");
    assert_null(strstr(first.log, rig->folder));
}

static void test_units_outside_the_space_are_errors(void **state)
{
    static const int64_t units[] = {-3, KS_UNIT_SUPPORT, KS_UNIT_REFERENCE, 1, 2};
    struct rig *rig = *state;

    plan(rig, "fill.c", "", "runtime_parameters: {split: [1, 2]}\n");
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        rig_reject(rig, units[i], "has no unit");
}

static void test_what_cannot_build_anything_is_one_problem(void **state)
{
    static const struct {
        const char *setting, *arch, *problem;
    } cases[] = {
        {"flags: [-fno-such-flag]", "cpu", "-fno-such-flag"},
        {"flags: [-lno_such_library]", "cpu", "no_such_library"},
        {"compiler: no-such-cc", "cpu", "no-such-cc: not found; install"},
        {"", "vax", "vax"},
        {"", "gfx942", "hip"},
    };
    struct rig *rig = *state;

    test_write(rig->folder, "fill.c", "");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *yaml =
            test_format("source: fill.c\nentry: f\n" ARGUMENTS "%s", cases[i].setting);

        assert_contains(rig_try_plan(rig, yaml, cases[i].arch), cases[i].problem);
    }
}

static void test_clang_does_without_a_flag_of_gcc(void **state)
{
    struct rig *rig = *state;

    plan(rig, "fill.c", "void fill(float *y, float f, long n) { y[2] = f * n; }\n",
         "compiler: clang\nflags: [-march=native, -Wall, -Werror]\n");
    assert_null(strstr(rig->pin.flags, "gnu-unique"));
    assert_contains(rig->pin.compiler, "for the CPU");
    struct ks_built build = rig_build(rig, 0);
    assert_float_equal(last_element(&build, 0), 4.5, 0);
}

static void test_doctor_lists_the_compilers(void **state)
{
    g_autofree char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    unsigned backends = ks_compilers_describe(out);

    assert_int_equal(fclose(out), 0);
    assert_true(backends & 1U << KS_BACKEND_CPU);
    assert_contains(text, ", at /");
    assert_contains(text, "hiprtc");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(test_a_source_must_not_override_a_parameter),
        RIG_TEST(test_c_library_computes_with_its_macros),
        RIG_TEST(test_cxx_library_exports_only_the_wrapper),
        RIG_TEST(test_reference_may_be_in_another_language),
        RIG_TEST(test_wrong_signatures_do_not_compile),
        RIG_TEST(test_errors_name_the_users_line_and_group_by_cause),
        RIG_TEST(test_units_outside_the_space_are_errors),
        RIG_TEST(test_what_cannot_build_anything_is_one_problem),
        RIG_TEST(test_clang_does_without_a_flag_of_gcc),
        cmocka_unit_test(test_doctor_lists_the_compilers),
    };

    rig_serve_if_compiler(argc, argv);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
