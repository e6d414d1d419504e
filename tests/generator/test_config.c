#include "tests/generator/fixture.h"

static const char family_text[] = CPU_HEAD ARGUMENTS
    "parameters: {size: {min: 1, max: 2}, mode: [x], padded: [false], unroll: [7]}\n"
    "cpu: {runtime_parameters: {split: [1]}}\n"
    "instance_name: mode + str(size)\n"
    "macros: {most: max(values(split))}\n"
    "config_keys:\n"
    "  size: space.size\n"
    "  mode: {key: space.mode, words: [x, y]}\n"
    "  padded: {key: space.padded, optional: true}\n"
    "  split: {optional: true}\n"
    "  unroll: {optional: true, single: true, min: 1}\n";

static bool append_name(void *context, int64_t index)
{
    void **pair = context;

    ks_family_instance_name(pair[0], index, pair[1]);
    g_string_append_c(pair[1], ' ');
    return true;
}

/* The instances' names and the first's macros, or the error. */
static const char *outcome(const char *family_yaml, const char *config, const char *choices)
{
    const char *folder = test_folder();
    g_autoptr(GString) names = g_string_new(NULL);
    struct ks_error err;

    test_write(folder, "f/k.c", "");
    test_write(folder, "f/family.yaml", family_yaml);
    test_write(folder, "in/c.json", config);
    g_autoptr(ks_campaign) campaign = ks_campaign_load(
        test_write(folder, "in/c.yaml", test_format("family: ../f\nconfig: c.json\n%s", choices)),
        &err);
    if (!campaign)
        return test_format("%s", err.text);

    g_autoptr(ks_family) family = fixture_family(campaign, "cpu");
    ks_space_walk(ks_family_space(family), append_name, (void *[]){family, names}, NULL);
    return test_format("%s\n%s", names->str, fixture_macros(family, 0));
}

#define SIZE(text) "{\"other\": 1, \"space\": {\"mode\": \"x\",\n\"size\": " text "}}"
#define WITH(text) "{\"space\": {\"mode\": \"x\", \"size\": 1},\n" text "}"

static void configs_give_their_values(void **state)
{
    static const char *const rows[][2] = {
        {SIZE("{\"values\": [8, 2, 8]}"), "x8 x2 \n"},
        {SIZE("[4.0, \"6\"]"), "x4 x6 \n"},
        {SIZE("{\"values\": null, \"min\": 2, \"max\": 9, \"step\": 3}"), "x2 x5 x8 \n"},
        {SIZE("{\"min\": 2, \"max\": 5, \"exclude\": [3, 4.0, 77]}"), "x2 x5 \n"},
        {SIZE("{\"values\": [1, 2], \"exclude\": 1, \"min\": 5}"), "x2 \n"},
        {SIZE("{\"min\": 9223372036854775807, \"max\": 9223372036854775807}"),
         "x9223372036854775807 \n"},
        {"{\"SPACE\": {\"mode\": [\"Y\"], \"size\": 1, \"padded\": [\"True\", true, false]}}",
         "y1_paddedtrue y1_paddedfalse \n"},
        {WITH("\"unroll\": null"), "#define unroll 7\n"},
        {WITH("\"unroll\": 2, \"split\": [4, 2]"), "x1_split4 x1_split2 \n"},
        {WITH("\"unroll\": 2, \"split\": [4, 2]"), "#define unroll 2\n#define most 4\n"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_contains(outcome(family_text, rows[i][0], ""), rows[i][1]);
}

static void a_campaigns_parameters_replace_the_configs(void **state)
{
    assert_contains(outcome(family_text, SIZE("[1, 2]"), "parameters: {size: 9}\n"), "x9 \n");
}

static void faults_name_file_line_and_key(void **state)
{
    static const char *const rows[][2] = {
        {"", "c.json:1: expected a map on the way to the key space.size"},
        {"{\n\"space\": {}}", "c.json:2: the key space.size is missing"},
        {SIZE("[1,\n1.5]"), "c.json:3: space.size takes whole numbers, not '1.5'"},
        {SIZE("[true]"), "c.json:2: space.size takes whole numbers, not 'true'"},
        {SIZE("[[1]]"), "c.json:2: space.size takes whole numbers, not a list"},
        {SIZE("{\"value\": [1]}"), "c.json:2: space.size needs 'values', or 'min' and 'max'"},
        {SIZE("{\"min\": 1, \"max\": \"x\"}"), "c.json:2: space.size.max takes a whole number"},
        {SIZE("{\"min\": 1, \"max\": 2, \"step\": 0}"), "c.json:2: space.size.step must be 1 or"},
        {SIZE("{\"min\": 1, \"max\": 1e12}"), "c.json:2: space.size has more than 100000 values"},
        {SIZE("{\"min\": 2, \"max\": 1}"), "c.json:2: no value is left for 'size'"},
        {SIZE("1, \"padded\": [1]"), "c.json:2: space.padded takes true or false, not '1'"},
        {"{\"space\": {\"size\": 1, \"mode\": \"z\"}}", "space.mode takes x or y, not 'z'"},
        {WITH("\"unroll\": 0"), "c.json:2: unroll takes 1 or more, not '0'"},
        {WITH("\"unroll\": [1, 2]"), "c.json:2: unroll takes whole numbers, not a list"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_contains(outcome(family_text, rows[i][0], ""), rows[i][1]);
    assert_contains(outcome(CPU_HEAD ARGUMENTS, "{}", ""),
                    "c.yaml:2: this family has no 'config_keys'");
    assert_contains(outcome(CPU_HEAD ARGUMENTS "config_keys: {p: q}", "{}", ""),
                    "family.yaml:5: the family has no parameter 'p'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(configs_give_their_values),
        cmocka_unit_test(a_campaigns_parameters_replace_the_configs),
        cmocka_unit_test(faults_name_file_line_and_key),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
