#include "tests/generator/fixture.h"

#include "generator/unit.h"

#define FAMILY \
    CPU_HEAD "parameters: {a: [1, 2], b: 5}\nmacros: {twice: 2 * a, fixed: 3}\n" ARGUMENTS
#define LIBRARY(keys) FAMILY "baselines: {name: x, source: k.c, entry: e, " keys "}"

static void a_foreign_source_sees_none_of_the_parameters(void **state)
{
    g_autoptr(ks_family) family = fixture_open(
        "flags: -O1\n" LIBRARY("macros: {own: fixed + 1}, runtime_parameters: {way: [4, 6]}"),
        "cpu");
    g_autoptr(GString) text = g_string_new(NULL);
    struct ks_recipe recipe = ks_unit_recipe(family, KS_FIRST_BASELINE);

    assert_true(recipe.is_foreign && !*recipe.flags);
    assert_int_equal(ks_unit_text(family, KS_FIRST_BASELINE, "id", text, NULL), 0);
    assert_contains(text->str, "ksweep_id\n#define own 4\n#define fixed 3\n#include \"k.c\"");
    assert_int_equal(ks_unit_text(family, ks_baseline_index(0, 1), "id", text, NULL), -1);
    assert_int_equal(ks_unit_text(family, ks_baseline_index(1, 0), "id", text, NULL), -1);
    ks_family_instance_name(family, ks_baseline_index(0, 1), g_string_truncate(text, 0));
    assert_string_equal(text->str, "x_way6");
}

static void each_back_end_keeps_those_that_are_on_and_suit_it(void **state)
{
    static const struct {
        const char *baselines;
        size_t on_cpu, on_gpu;
    } rows[] = {
        {"[{name: x, instance: {a: 1}}, {name: y, instance: {g: 1}}, {name: z, instance: {g: 2}}]",
         1, 2},
        {"[{name: x, instance: {a: 1}}, {name: x, instance: {a: 2}}, true]", 1, 0},
        {"[{name: x, source: k.c, entry: e}, {name: y, source: k.cu, entry: e}]", 1, 2},
        {"[{name: x, source: missing.c, entry: e}, No]", 0, 0},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const char *text =
            test_format("entry: k\nshapes: {n: 64}\n" ARGUMENTS "baselines: %s\n"
                        "cpu: {source: k.c, parameters: {a: [1, 2]}}\n"
                        "gpu: {source: k.cu, parameters: {g: [1, 2]}, launch: {grid: 1, block: 1}}",
                        rows[i].baselines);
        g_autoptr(ks_family) cpu = fixture_open(text, "cpu");
        g_autoptr(ks_family) gpu = fixture_open(text, "gfx942");

        assert_int_equal(ks_family_facts(cpu)->baseline_count, rows[i].on_cpu);
        assert_int_equal(ks_family_facts(gpu)->baseline_count, rows[i].on_gpu);
    }
}

static void slips_are_refused_at_their_line(void **state)
{
    static const struct refusal rows[] = {
        {FAMILY "baselines: cublas", 7, "must be true or false"},
        {FAMILY "baselines: {instance: {a: 1}}", 7, "needs the key 'name'"},
        {FAMILY "baselines: {name: x}", 7, "needs a 'source' or an 'instance'"},
        {FAMILY "baselines: {name: x, instance: {b: 1}}", 7, "needs a value for 'a'"},
        {FAMILY "baselines: {name: x, instance: {a: 1, c: 1}}", 7, "unknown parameter 'c'"},
        {FAMILY "baselines: {name: x, instance: {a: 1}, entry: e}", 7, "no 'entry' of its own"},
        {FAMILY "baselines: {name: x, source: k.cu, entry: e}", 7, "does not suit here"},
        {FAMILY "baselines: {name: x, source: none.c, entry: e}", 7, "none.c"},
        {LIBRARY("arguments: [y, z]"), 7, "the family has no argument 'z'"},
        {LIBRARY("arguments: [y, {name: z, type: u8, shape: n}]"), 7, "own buffers are scratch"},
        {LIBRARY("runtime_parameters: {way: {min: 0, max: 64}}"), 7, "at most 64 combinations"},
    };

    fixture_assert_refusals(rows, G_N_ELEMENTS(rows));
}

static void a_long_list_is_refused_before_it_is_compiled(void **state)
{
    g_autoptr(GString) text = g_string_new(FAMILY "baselines: [");

    for (int i = 0; i < 2000; i++)
        g_string_append_printf(text, "{name: b%d}, ", i);
    fixture_assert_refusals(
        &(struct refusal){g_string_append(text, "]")->str, 7, "at most 8 baselines"}, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_foreign_source_sees_none_of_the_parameters),
        cmocka_unit_test(each_back_end_keeps_those_that_are_on_and_suit_it),
        cmocka_unit_test(slips_are_refused_at_their_line),
        cmocka_unit_test(a_long_list_is_refused_before_it_is_compiled),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
