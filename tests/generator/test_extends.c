#include "tests/generator/fixture.h"

static void a_family_adds_to_its_base(void **state)
{
    const char *folder = test_folder();

    test_write(folder, "base/k.c", "");
    test_write(folder, "base/family.yaml",
               CPU_HEAD ARGUMENTS "options: {a: [1, 2]}\nparameters: {p: [1, 2], q: [3]}\n"
                                  "cpu: {flags: -a, macros: {sum: a + b + own}}\n");
    test_write(folder, "own/middle.yaml", "extends: ../base\noptions: {b: [10]}\nentry: middle\n");
    test_write(folder, "own/family.yaml",
               "Extends: middle.yaml\nparameters: {p: [5]}\ncpu: {flags: -b, let: {own: 100}}\n");

    g_autoptr(ks_campaign) campaign =
        fixture_load(test_write(folder, "c.yaml", "family: own\na: 2"));
    g_autoptr(ks_family) family = fixture_family(campaign, "cpu");
    const struct ks_family_facts *facts = ks_family_facts(family);

    assert_string_equal(fixture_macros(family, 0), "#define p 5\n#define q 3\n#define sum 112\n");
    assert_string_equal(facts->name, "family");
    assert_string_equal(facts->recipe.entry, "middle");
    assert_string_equal(facts->recipe.source, "k.c");
    assert_string_equal(facts->recipe.flags[0], "-a");
    assert_string_equal(facts->recipe.flags[1], "-b");
}

static void a_built_in_family_can_be_a_base(void **state)
{
    g_autoptr(ks_family) family = fixture_open(
        "extends: gemm\nname: own\ncpu: {source: k.c}\nshapes: {m: 1, n: 2, k: 3}\n", "cpu");
    const struct ks_family_facts *facts = ks_family_facts(family);

    assert_string_equal(facts->name, "own");
    assert_string_equal(facts->recipe.source, "campaign/k.c");
    assert_contains(facts->recipe.reference_source, "gemm/reference");
}

static void a_bad_base_is_blamed_at_its_line(void **state)
{
    static const struct refusal rows[] = {
        {"name: a\nextends: c.yaml", 2, "in a circle"},
        {"name: a\nextends: lost.yaml", 2, "there is no such file"},
        {"name: a\nextends: gem", 2, "gemm"},
        {"name: a\nextends: [gemm, gemm]", 2, "must be a single value"},
        {"name: a\ncpu: {extends: gemm}", 2, "unknown key 'extends'"},
    };

    fixture_assert_refusals(rows, G_N_ELEMENTS(rows));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_family_adds_to_its_base),
        cmocka_unit_test(a_built_in_family_can_be_a_base),
        cmocka_unit_test(a_bad_base_is_blamed_at_its_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
