#include "tests/support/testing.h"

#include <math.h>
#include <string.h>

#include "generator/expr.h"

static const struct ks_node place = {.file = "f.yaml", .line = 9};

/* Evaluate with a=7, b=-3, z=0, x=2.5 and s='rcr', and formulas given as "name", "text", NULL. */
static int evaluate(const char *text, const char *const *formulas, char **result,
                    struct ks_error *err)
{
    static const char *const names[] = {"a", "b", "z", "x", "s"};
    const struct ks_value values[] = {ks_value_int(7), ks_value_int(-3), ks_value_int(0),
                                      ks_value_float(2.5), ks_value_string("rcr")};
    g_autoptr(ks_doc) doc = ks_doc_create();
    g_autoptr(ks_scope) scope = ks_scope_create();
    struct ks_value value;

    for (int i = 0; i < (int)G_N_ELEMENTS(names); i++)
        ks_scope_define(scope, ks_doc_scalar(doc, &place, names[i]),
                        (struct ks_binding){KS_BIND_PARAMETER, .slot = i}, NULL);
    for (; formulas && *formulas; formulas += 2)
        ks_scope_define(scope, ks_doc_scalar(doc, &place, formulas[0]),
                        (struct ks_binding){KS_BIND_FORMULA,
                                            .formula = ks_doc_scalar(doc, &place, formulas[1])},
                        NULL);

    const struct ks_expr *expr = ks_expr_compile(scope, ks_doc_scalar(doc, &place, text), err);
    if (!expr || ks_expr_eval(expr, (struct ks_variables){values}, &value, err) < 0)
        return -1;
    *result = ks_value_text(value);
    return 0;
}

/* The value's text, or the error's. */
static const char *outcome(const char *text, const char *const *formulas)
{
    g_autofree char *result = NULL;
    struct ks_error err;

    return test_format("%s", evaluate(text, formulas, &result, &err) < 0 ? err.text : result);
}

static void expressions_have_their_values(void **state)
{
    static const char *const rows[][2] = {
        {"a // b", "-3"},
        {"a % b", "-2"},
        {"a / 2", "3.5"},
        {"8 / 2", "4.0"},
        {"0.1 + 0.2", "0.30000000000000004"},
        {"1 // 0.1", "9.0"},
        {"-2 ** 2", "-4"},
        {"2 ** 3 ** 2", "512"},
        {"2 ** -1", "0.5"},
        {"(-2) ** 63", "-9223372036854775808"},
        {"(-2) ** 63 % -1", "0"},
        {"1 < a < 5", "false"},
        {"z and 1 // z", "0"},
        {"1 if a else 1 // 0", "1"},
        {"not a == 8", "true"},
        {"True & True", "true"},
        {"true + 1", "2"},
        {"s in ('rcr', \"rrr\")", "true"},
        {"'c' not in s", "false"},
        {"s[1] + 'x'", "cx"},
        {"[a, b, 4][-1]", "4"},
        {"len(s) + len([]) + len((1,))", "4"},
        {"max([1, a, 3]) + min(4, 2, 3)", "9"},
        {"round(2.5) + round(3.5)", "6"},
        {"cdiv(a, 2) * 100 + cdiv(-a, 2)", "397"},
        {"cdiv(9223372036854775807, 2)", "4611686018427387904"},
        {"sizeof('bf16') + sizeof(fp64)", "10"},
        {"join((a, s, x), ', ') + join([], s)", "7, rcr, 2.5"},
        {"s + str(a) + str(a > 1)", "rcr7true"},
        {"lookup([(1, 2), (s, b)], 'rcr') + lookup([], a, 10)", "7"},
        {"fnmatch(s, '[!c]?r*') and not fnmatch(s, 'c*')", "true"},
        {"[1] + list(range(2, a, 2)) + [a] * 2", "[1, 2, 4, 6, 7, 7]"},
        {"range(3) + range(a, 0, b) + range(2, 2) + range(5, 2)", "[0, 1, 2, 7, 4, 1]"},
        {"2 * (a, b) + (1,) * -1", "(7, -3, 7, -3)"},
        {"[2**a for a in range(a) if a % 2] + [a]", "[2, 8, 32, 7]"},
        {"[(i, j) for i in range(3) for j in range(i)]", "[(1, 0), (2, 0), (2, 1)]"},
        {"[[j for j in range(i)] if i else 'x' for i in (0, 2)]", "[x, [0, 1]]"},
        {"sum(i * i for i in range(4)) + len((i for i in [a, b]))", "16"},
        {"0b101 + 0o17 + 0xff + 1_000", "1275"},
        {"9007199254740993 > 9007199254740992.0", "true"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_string_equal(outcome(rows[i][0], NULL), rows[i][1]);
}

static void errors_name_place_cause_and_values(void **state)
{
    static const char *const rows[][2] = {
        {"a % z", "division by zero, in 'a % z' with a=7, z=0"},
        {"a << 61", "does not fit a 64-bit integer"},
        {"(-2) ** 63 // -1", "does not fit a 64-bit integer"},
        {"9223372036854775808", "does not fit a 64-bit integer"},
        {"int(1e30)", "does not fit a 64-bit integer"},
        {"s * 2", "arithmetic got a string"},
        {"range(1, 5, z)", "step cannot be 0"},
        {"range(x)", "range() needs integers"},
        {"range(1, 2, 3, 4)", "range() takes at most 3 arguments, not 4"},
        {"range(-9223372036854775807, 9223372036854775807)", "1000000 items or more"},
        {"[[0] * 2000] * 2000", "1000000 items or more"},
        {"[0 for i in range(2000) for j in range(2000) if z]", "1000000 items or more"},
        {"[1] + (2,)", "cannot be joined"},
        {"[i for i in a]", "'for' needs a list"},
        {"[i for 1 in [1]]", "expected a name"},
        {"[i i for i in [1]]", "expected 'for'"},
        {"[i for i in [1]] + [i]", "unknown name 'i'"},
        {"s < 1", "have no order"},
        {"[1][a]", "index is out of range"},
        {"sizeof(s)", "needs a type's name"},
        {"a && b", "write 'and'"},
        {"a = 1", "write '=='"},
        {"a ? 1 : 2", "write 'a if c else b'"},
        {"a +", "expected a value at the end"},
        {"(a", "expected ')'"},
        {"a b", "expected an operator at 'b'"},
        {"a if b", "expected 'else'"},
        {"a == not b", "expected a value at 'not b'"},
        {"a $ b", "expected an operator at '$ b'"},
        {"4k", "a number is malformed"},
        {"'abc", "a string is not closed"},
        {"A + 1", "unknown name 'A'; did you mean 'a'?"},
        {"other", "known: a, b, z, x, s"},
        {"ciel(x)", "unknown function 'ciel'; did you mean 'ceil'?"},
        {"cdiv(a)", "cdiv() takes 2 arguments, not 1"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        assert_contains(outcome(rows[i][0], NULL), "f.yaml:9: ");
        assert_contains(outcome(rows[i][0], NULL), rows[i][1]);
    }
}

static void formulas_may_use_each_other_but_not_themselves(void **state)
{
    static const char *const formulas[] = {"p", "q + 1", "q", "a * 2", "u", "v", "v", "u", NULL};

    assert_string_equal(outcome("p * p", formulas), "225");
    assert_contains(outcome("u", formulas), "'u' is defined in terms of itself");
}

static void depth_and_expansion_have_limits(void **state)
{
    g_autoptr(GString) sum = g_string_new("a");
    const char *doubling[2 * 64 + 1] = {"f0", "a"};

    for (const char *opener = "(-["; *opener; opener++) {
        g_autofree char *text = g_strnfill(100000, *opener);

        assert_contains(outcome(text, NULL), "nests deeper");
    }
    for (int i = 0; i < 100000; i++)
        g_string_append(sum, "+a");
    assert_contains(outcome(sum->str, NULL), "nests deeper");
    for (size_t i = 1; i < 64; i++) {
        doubling[2 * i] = test_format("f%zu", i);
        doubling[2 * i + 1] = test_format("f%zu | f%zu", i - 1, i - 1);
    }
    assert_contains(outcome("f63", doubling), "more than 100000 terms");
}

static bool agrees(const char *ours, const char *pythons)
{
    if (!g_str_has_prefix(pythons, "float "))
        return strcmp(ours, pythons) == 0;

    double a = g_ascii_strtod(ours, NULL), b = g_ascii_strtod(pythons + strlen("float "), NULL);
    return isnan(a) ? isnan(b) : a == b && signbit(a) == signbit(b) && strpbrk(ours, ".ei");
}

static void random_expressions_agree_with_python(void **state)
{
    const char *argv[] = {"python3", KS_TEST_ROOT "/tests/generator/oracle.py", NULL};
    g_autofree char *output = NULL;
    int status;

    if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL,
                      &status, NULL))
        skip();
    assert_int_equal(status, 0);

    g_auto(GStrv) cells = g_strsplit_set(output, "\t\n", -1);
    assert_true(g_strv_length(cells) > 1000);
    for (char **cell = cells; **cell; cell += 2) {
        g_autofree char *result = NULL;
        const char *ours = evaluate(cell[0], NULL, &result, NULL) < 0 ? "error" : result;

        if (!agrees(ours, cell[1]))
            fail_msg("%s gives %s, but in Python %s", cell[0], ours, cell[1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_have_their_values),
        cmocka_unit_test(errors_name_place_cause_and_values),
        cmocka_unit_test(formulas_may_use_each_other_but_not_themselves),
        cmocka_unit_test(depth_and_expansion_have_limits),
        cmocka_unit_test(random_expressions_agree_with_python),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
