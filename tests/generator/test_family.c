#include "tests/generator/fixture.h"

#define BASE CPU_HEAD ARGUMENTS
/* A family whose fourth line has one more argument. */
#define WITH(argument) CPU_HEAD "arguments: [" OUTPUT ", {name: x, " argument "}]\n"

static void parameters_and_macros_reach_the_source(void **state)
{
    g_autoptr(ks_family) family =
        fixture_open(BASE "options: {dtype: [bf16, fp32]}\n"
                          "parameters: {fast: [false, true], scale: [2.0, 1e-7], T: unsigned int}\n"
                          "runtime_parameters: {split: [1]}\n"
                          "let: {width: sizeof(dtype) * 8}\n"
                          "macros: {BITS: width, WIDE: vector_bytes > 16, THIRD: scale / 3}\n",
                     "x86-64-v3");

    assert_string_equal(
        fixture_macros(family, 2),
        "#define fast 1\n#define scale 2.0\n#define T unsigned int\n#define BITS 16\n"
        "#define WIDE 1\n#define THIRD 0.6666666666666666\n");
    assert_contains(fixture_macros(family, 1), "#define scale 1e-07\n");
    assert_string_equal(ks_family_facts(family)->options[0].value.string, "bf16");
}

static void sections_add_and_replace(void **state)
{
    g_autoptr(ks_campaign) campaign = fixture_load(fixture_write(
        BASE "Reference: check\nFLAGS: -O2 '-DA=b c'\nparameters: {a: [1], b: [2]}\n"
             "gpu: {source: k.cu, launch: {grid: 1, block: c}, parameters: {c: [3], a: [4]}}\n"
             "hip: {entry: other, flags: [-g], artifact: Library, cache: WARM, parameters: {c: "
             "[5]}}\n"));
    g_autoptr(ks_family) cpu = fixture_family(campaign, "cpu");
    g_autoptr(ks_family) cuda = fixture_family(campaign, "sm_80");
    g_autoptr(ks_family) hip = fixture_family(campaign, "gfx90a");
    const struct ks_recipe *recipe = &ks_family_facts(hip)->recipe;

    assert_string_equal(fixture_macros(cpu, 0), "#define a 1\n#define b 2\n");
    assert_string_equal(fixture_macros(cuda, 0), "#define a 4\n#define b 2\n#define c 3\n");
    assert_contains(fixture_macros(hip, 0), "#define c 5\n");
    assert_true(ks_family_facts(cpu)->recipe.is_library);
    assert_false(ks_family_facts(cuda)->recipe.is_library);
    assert_true(recipe->is_library && ks_family_facts(hip)->warm_cache);
    assert_string_equal(recipe->entry, "other");
    assert_string_equal(recipe->reference_entry, "check");
    assert_string_equal(recipe->reference_source, "k.cu");
    assert_string_equal(recipe->flags[1], "-DA=b c");
    assert_string_equal(recipe->flags[2], "-g");
    assert_null(recipe->flags[3]);
}

static void bad_families_are_blamed_at_their_line(void **state)
{
    static const struct refusal rows[] = {
        {BASE "paramters: {a: [1]}", 5, "unknown key 'paramters'; did you mean 'parameters'?"},
        {BASE "Entry: j", 5, "'entry' is given twice"},
        {BASE "cpu: {dims: [n]}", 5, "unknown key 'dims'"},
        {BASE "flops: [1, 2]", 5, "flops must be a single value, not a list"},
        {BASE "tolerance: 0.1", 5, "a map with keys such as 'rtol'"},
        {BASE "parameters:\n  a: 8, 16", 6, "several values need square brackets: [8, 16]"},
        {BASE "flops: rows", 5, "no shape has a dimension of that name"},
        {BASE "cache: hot", 5, "known: cold, warm"},
        {BASE "flags: -DA='b", 5, "quotes closed"},
        {BASE "reference: {source: k.c}", 5, "needs the key 'entry'"},
        {BASE "reference: {entry: r, source: k.cu}", 5, "does not suit"},
        {BASE "cuda: {source: k.c}", 5, "does not suit"},
        {BASE "files: gone.h", 5, "there is no such file"},
        {BASE "include: gone", 5, "there is no folder"},
        {"source: k.py\nentry: k", 1, "does not suit"},
        {"entry: k\n" ARGUMENTS, 1, "needs the key 'source'"},
        {"source: k.c\n" ARGUMENTS, 1, "needs the key 'entry'"},
        {CPU_HEAD, 1, "needs the key 'arguments'"},
        {GPU_HEAD ARGUMENTS, 1, "needs the key 'launch'"},
        {GPU_HEAD ARGUMENTS "launch: {grid: [1, 1, 1, 1], block: 1}", 5, "at most 3"},
        {GPU_HEAD ARGUMENTS "launch: {grid: 1}", 5, "needs the key 'block'"},

        {BASE "parameters: [a, b]", 5, "a map from names to values"},
        {BASE "parameters: {a: []}", 5, "'a' has no value"},
        {BASE "parameters: {block-size: [1]}", 5, "cannot be a name"},
        {BASE "parameters: {a: [1]}\nlet: {a: 2}", 5, "'a' is already in use"},
        {BASE "dims: [n, n]", 5, "'n' is already in use"},
        {BASE "parameters: {a: {min: 4, max: 2}}", 5, "max must be at least 4"},
        {BASE "parameters: {a: {min: 1, max: 2, step: 0}}", 5, "step must be at least 1"},
        {BASE "parameters: {a: {min: 0, max: 2, factor: 2}}", 5, "min must be at least 1"},
        {BASE "parameters: {a: {min: 0.5, max: 2}}", 5, "must be an integer"},
        {BASE "parameters: {a: {min: 1, max: 2, step: 1, factor: 2}}", 5, "not both"},
        {BASE "parameters: {a: {min: 1, max: 1e12}}", 5, "at most 100000 values"},
        {BASE "parameters: {a: &r {min: 1, max: 65536}, b: *r, c: *r, d: *r}", 5, "2^63"},
        {BASE "parameters: {a: ['x /* y']}", 5, "the start of a comment"},
        {BASE "macros: {A: \"'x\\\\ny'\"}", 5, "line break"},
        {BASE "macros: {A: n + 1}", 5, "cannot depend on 'n'"},
        {BASE "macros: {A: units}", 5, "cannot depend on 'units'"},
        {BASE "runtime_parameters: {s: [1]}\nmacros: {A: s}", 6, "the parameter 's'"},
        {BASE "parameters: {a: [1]}\nflops: a * n", 6, "flops cannot depend on the parameter 'a'"},
        {BASE "parameters: {unroll: [1]}\nconstraints: unrol > 0", 6, "did you mean 'unroll'?"},
        {"source: k.c\nentry: k\n" ARGUMENTS "constraints: slip > 0", 4, "unknown name 'slip'"},
        {BASE "let: {unused: 1 +}", 5, "expected a value"},
        {BASE "bytes: 4 * N", 5, "did you mean 'n'?"},

        {CPU_HEAD "arguments: {name: x, type: fp32, shape: n}", 4, "no argument has the role"},
        {CPU_HEAD "arguments: [" OUTPUT ", " OUTPUT "]", 4, "two arguments are named 'y'"},
        {CPU_HEAD "arguments: {name: 2y, type: i8, value: 1}", 4, "cannot be a name"},
        {WITH("shape: n"), 4, "needs the key 'type'"},
        {WITH("type: fp33, shape: n"), 4, "unknown type 'fp33'; known: fp64"},
        {WITH("type: i32"), 4, "needs a 'shape', or as a scalar a 'value'"},
        {WITH("type: i32, value: 1, shape: n"), 4, "is a scalar and has no 'shape'"},
        {WITH("type: fp16, value: 1"), 4, "must be an integer, fp32 or fp64"},
        {WITH("type: t, shape: n") "parameters: {t: [i8]}", 4, "a type cannot depend"},
        {WITH("type: i8, shape: a") "parameters: {a: [1]}", 4, "not scratch cannot depend"},
        {WITH("type: i8, shape: n, strides: a") "parameters: {a: [1]}", 4, "a stride cannot"},
        {WITH("type: i8, shape: n, fill: {value: a}") "parameters: {a: [1]}", 4, "a fill cannot"},
        {WITH("type: i8, shape: n, strides: [1, 1]"), 4, "one stride for each dimension"},
        {WITH("type: i8, shape: [1, 1, 1, 1, 1, 1, 1, 1, 1]"), 4, "at most 8 dimensions"},
        {WITH("type: i8, shape: n, role: output"), 4, "unknown role 'output'"},
        {WITH("type: i8, shape: n, role: out, fill: ones"), 4, "has no fill"},
        {WITH("type: i8, shape: n, fill: normal"), 4, "needs a floating-point type"},
        {WITH("type: i8, shape: n, fill: {min: 1}"), 4, "both 'min' and 'max'"},
        {WITH("type: i8, shape: n, zeroed: yes"), 4, "can be zeroed"},

        /* The shape's line comes first, then the expression's. */
        {WITH("type: i8, shape: n - 64"), 3, "c.yaml:4: a size must be at least 1, not 0"},
        {WITH("type: i8, shape: n / 5"), 3, "must be an integer, not 12.8"},
        {WITH("type: i8, shape: [n, 2**62]"), 3, "larger than any memory"},
        {WITH("type: i8, shape: n, strides: 2**62"), 3, "larger than any memory"},
        {WITH("type: i8, shape: [n, n], strides: [63, 1], role: out"), 3, "must not overlap"},
        {WITH("type: i8, shape: n, strides: 0, role: inout"), 3, "must not overlap"},
        {WITH("type: i8, shape: n, fill: {min: 2, max: 1}"), 3, "is below its min"},
        {WITH("type: u8, shape: n, fill: {min: 0, max: 256}"), 3, "at most 255"},
        {WITH("type: i8, value: n * 2"), 3, "the i8 'x' must be at most 127, not 128"},
        {WITH("type: u64, value: -1"), 3, "must be at least 0"},
        {WITH("type: fp32, value: 1e39"), 3, "too large for the fp32 'x'"},
        {BASE "flops: -n", 3, "flops must be at least 0"},
    };

    fixture_assert_refusals(rows, G_N_ELEMENTS(rows));
}

static void malformed_specs_are_refused(void **state)
{
    static const char *const rows[][3] = {
        {"name: f\n" BASE, "../k.c", "leaves the bundle"},
        {"name: f\n" BASE, "/k.c", "leaves the bundle"},
        {"name: f\n" BASE "include: a/../..", "k.c", "leaves the bundle"},
        {"name: f\n" BASE, "other.c", "lacks the source"},
        {"name: f\n" GPU_HEAD, "k.cu", "no source for the back end cpu"},
        {BASE, "k.c", "needs the key 'name'"},
        {"[]", "k.c", "must be a map"},
        {"{", "k.c", "not valid"},
        {NULL, "k.c", "must be a map"},
    };
    struct ks_target target = fixture_target("cpu");
    struct ks_error err;

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const struct ks_file file = {rows[i][1]};

        assert_null(ks_family_open(&(struct ks_spec){rows[i][0], &file, 1}, &target, &err));
        assert_int_equal(err.code, EINVAL);
        assert_contains(err.text, rows[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parameters_and_macros_reach_the_source),
        cmocka_unit_test(sections_add_and_replace),
        cmocka_unit_test(bad_families_are_blamed_at_their_line),
        cmocka_unit_test(malformed_specs_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
