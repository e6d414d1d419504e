#include "tests/generator/fixture.h"

static struct ks_family *open_space(const char *keys)
{
    return fixture_open(test_format(CPU_HEAD ARGUMENTS "%s", keys), "cpu");
}

static bool collect(void *indexes, int64_t index)
{
    g_array_append_val((GArray *)indexes, index);
    return true;
}

static bool stop(void *unused, int64_t index)
{
    return false;
}

static void indexes_count_with_run_time_parameters_last(void **state)
{
    g_autoptr(ks_family) family = open_space("runtime_parameters: {split: [1, 2, 4]}\n"
                                             "parameters: {a: [8, 4, 8, 0x4], b: [x, y]}\n"
                                             "constraints: split > 1\n");
    const struct ks_space *space = ks_family_space(family);
    g_autoptr(GString) name = g_string_new(NULL);
    int64_t first;

    assert_int_equal(ks_space_size(space), 12);
    assert_int_equal(ks_space_walk(space, NULL, NULL, NULL), 8);
    assert_int_equal(ks_space_walk(space, stop, NULL, NULL), 1);
    assert_int_equal(ks_space_count(space, 8, NULL), 8);
    assert_int_equal(ks_space_count(space, 3, NULL), 4);
    assert_int_equal(ks_space_unit(space, 11), 9);
    ks_family_instance_name(family, 7, name);
    assert_string_equal(name->str, "c_a4_bx_split2");
    assert_int_equal(ks_family_instance_of(family, KS_UNIT_REFERENCE, &first, NULL), 0);
    assert_int_equal(first, 1);
    assert_int_equal(ks_family_instance_of(family, 12, &first, NULL), -1);
}

static void spaces_have_their_sizes(void **state)
{
    static const struct {
        const char *keys;
        int64_t count;
    } rows[] = {
        {"", 1},
        {"constraints: wave_size == 1", 1},
        {"parameters: {a: 5}", 1},
        {"parameters: {a: {min: 64, max: 256, step: 64}}", 4},
        {"parameters: {a: {min: 1, max: 2**10, factor: 4}}", 6},
        {"parameters: {a: {min: 1, max: 9223372036854775807, factor: 2}}", 63},
        {"parameters: {a: [1, 2]}\nconstraints: a > n", 2},
        {"parameters: {a: [0, 2], b: [0, 1]}\nconstraints: [4 % a == 0, a * b > 0]", 1},
        {"parameters: {a: &r {min: 1, max: 1000}, b: *r, c: *r, d: *r}\nconstraints: a == b",
         1000000000},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(ks_family) family = open_space(rows[i].keys);

        assert_int_equal(ks_space_walk(ks_family_space(family), NULL, NULL, NULL), rows[i].count);
    }
}

static void a_failed_walk_names_the_users_line(void **state)
{
    static const char *const rows[][2] = {
        {"- a != 1\n- b > 3\n- a != 2",
         "c.yaml:8: the space is empty: no instance meets the constraints; of 12 combinations, "
         "'b > 3' rejects 6, then 'a != 1' ("},
        {"- False", "c.yaml:7: the space is empty"},
        {"- a > 1\n- 8 // (b - a)", "c.yaml:8: division by zero, in '8 // (b - a)' with a=2, b=2"},
    };
    struct ks_target target = fixture_target("cpu");
    struct ks_error err;

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(ks_campaign) campaign = fixture_load(fixture_write(test_format(
            CPU_HEAD ARGUMENTS "parameters: {a: [1, 2, 3, 4], b: [1, 2, 3]}\nconstraints:\n%s",
            rows[i][0])));
        g_autoptr(ks_family) family = ks_sweep_open(campaign->sweeps, &target, &err);

        assert_int_equal(ks_space_walk(ks_family_space(family), NULL, NULL, &err), -1);
        assert_contains(err.text, rows[i][1]);
    }
}

#define PARAMETERS 4
#define CONSTRAINTS 3

/* (the sum of weight * parameter) % modulus != 0 */
struct rule {
    int weights[PARAMETERS], modulus;
};

static void write_rule(GRand *random, struct rule *rule, GString *keys)
{
    g_string_append(keys, "- (1");
    for (int p = 0; p < PARAMETERS; p++) {
        rule->weights[p] = g_rand_boolean(random) ? g_rand_int_range(random, 1, 9) : 0;
        if (rule->weights[p])
            g_string_append_printf(keys, " + %d * p%d", rule->weights[p], p);
    }
    rule->modulus = g_rand_int_range(random, 2, 8);
    g_string_append_printf(keys, ") %% %d != 0\n", rule->modulus);
}

static bool obeys(const struct rule rules[CONSTRAINTS], const struct ks_value *values)
{
    for (int c = 0; c < CONSTRAINTS; c++) {
        int64_t sum = 1;

        for (int p = 0; p < PARAMETERS; p++)
            sum += rules[c].weights[p] * values[p].integer;
        if (sum % rules[c].modulus == 0)
            return false;
    }
    return true;
}

/* Two parameters are long, to cross the walk's chunks and to overflow its caches. */
static void random_spaces_agree_with_brute_force(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 60; round++) {
        g_autoptr(GString) keys = g_string_new("parameters:\n");
        g_autoptr(GArray) walked = g_array_new(FALSE, FALSE, sizeof(int64_t));
        g_autoptr(GArray) expected = g_array_new(FALSE, FALSE, sizeof(int64_t));
        struct rule rules[CONSTRAINTS];
        struct ks_value values[PARAMETERS];

        for (int p = 0; p < PARAMETERS; p++)
            g_string_append_printf(keys, "  p%d: {min: 0, max: %d}\n", p,
                                   g_rand_int_range(random, 0, (p + round) % 4 < 2 ? 140 : 4));
        g_string_append(keys, "constraints:\n");
        for (int c = 0; c < CONSTRAINTS; c++)
            write_rule(random, &rules[c], keys);

        g_autoptr(ks_family) family = open_space(keys->str);
        const struct ks_space *space = ks_family_space(family);
        for (int64_t index = 0; index < ks_space_size(space); index++) {
            ks_space_values(space, index, values);
            if (obeys(rules, values))
                collect(expected, index);
        }
        assert_int_equal(ks_space_walk(space, NULL, NULL, NULL), expected->len);
        assert_int_equal(ks_space_walk(space, collect, walked, NULL), expected->len);
        assert_memory_equal(walked->data, expected->data, expected->len * sizeof(int64_t));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(indexes_count_with_run_time_parameters_last),
        cmocka_unit_test(spaces_have_their_sizes),
        cmocka_unit_test(a_failed_walk_names_the_users_line),
        cmocka_unit_test(random_spaces_agree_with_brute_force),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
