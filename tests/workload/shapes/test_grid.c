#include <string.h>

#include "tests/support/testing.h"
#include "workload/shapes/router.h"
#include "workload/shapes/selection.h"

/* The rows of a pattern, each followed by a space, and then the notes; or the error. */
static const char *select_rows(const char *pattern, const char *model,
                               struct ks_selection selection)
{
    const char *config = test_format(
        "patterns:\n  p: {%s}\nassignments: {Op: p}\ngrids: {ODD: 'range(1, 6, 2)'}\n"
        "models: {a/tiny: {hidden_size: 8, num_attention_heads: 2, tp_sizes: [1, 2]}}\n",
        pattern);
    struct ks_error err;
    g_autoptr(ks_router) router = ks_router_open(test_write(test_folder(), "g.yaml", config), NULL,
                                                 (const char *[]){model, NULL}, &err);
    g_autoptr(GPtrArray) rows = router ? ks_router_rows(router, "Op", &err) : NULL;
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    const char *text = "";

    if (!rows)
        return test_format("%s", err.text);
    ks_rows_select_distinct(rows, "Op", &selection, notes);
    for (guint i = 0; i < rows->len; i++) {
        g_autofree char *row = ks_row_text(rows->pdata[i]);

        text = test_format("%s%s ", text, row);
    }
    for (guint i = 0; i < notes->len; i++)
        text = test_format("%s[%s]", text, (char *)notes->pdata[i]);
    return text;
}

static const char *expand(const char *pattern, const char *model)
{
    return select_rows(pattern, model, (struct ks_selection){0});
}

static void test_patterns_expand_in_order(void **state)
{
    static const char *const cases[][2] = {
        {"inputs: ['(7/2*2, -7%3)', '()', '(align(9, 8),)'], outputs: ['()']", "7,2;;16| "},
        {"iterators: {a: ODD, b: [2, 1]}, constraints: [a != 3], inputs: ['((a+b)*2, max(a,b))'], "
         "outputs: ['(a)']",
         "6,2|1 4,1|1 14,5|5 12,5|5 "},
        {"iterators: {a: ODD, b: ODD}, constants: {a: 9}, inputs: ['(a,)'], outputs: ['(1,)']",
         "9|1 "},
        {"iterators: {a: [0, 2]}, constraints: [a, 4 // a], inputs: ['(a,)'], outputs: ['(1,)']",
         "2|1 "},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(expand(cases[i][0], NULL), cases[i][1]);
}

static void test_model_pairs_obey_constraints(void **state)
{
    const char *pattern = "model_nk_pairs: true, fallback_iterators: {N: [3], K: [5]}, "
                          "extra_nk_pairs: [[6, 6]], constraints: [K > 4], inputs: ['(N, K)'], "
                          "outputs: ['()']";

    assert_string_equal(expand(pattern, NULL), "3,5| ");
    assert_string_equal(expand(pattern, "A/Tiny"), "4,8| 6,6| 8,8| ");
    assert_contains(expand(pattern, "dsv3"), "give the full id, deepseek-ai/DeepSeek-V3");
    assert_contains(expand(pattern, "gpt"), "unknown model 'gpt'");
}

static void test_mistakes_are_named(void **state)
{
    static const char *const cases[][2] = {
        {"inputs: ['(1,,2)'], outputs: ['()']", "pattern 'p': "},
        {"inputs: ['(1, 2 - 3)'], outputs: ['()']", "g.yaml:2: dim 2 must be"},
        {"inputs: ['(2**62 * 4,)'], outputs: ['()']", "g.yaml:2: "},
        {"inputs: ['(x,)'], outputs: ['()']", "unknown name 'x'"},
        {"inputs: ['(1,)']", "'outputs' must be a list"},
        {"iterators: {a: M_GRD}", "unknown grid 'M_GRD'"},
        {"constraint: []", "unknown key 'constraint'"},
        {"generator_function: _theory_dfx", "unknown generator"},
        {"inputs: ['()'], outputs: ['()'], input_dtypes: ['=1+1']", "must be a word"},
        {"iterators: {a: range(9999), b: range(9999)}, inputs: ['()'], outputs: ['()']",
         "the limit is 2000000"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(expand(cases[i][0], NULL), cases[i][1]);
}

static void test_budget_uses_each_slots_own_type(void **state)
{
    const char *pattern = "iterators: {a: [10, 11]}, inputs: ['(a,)', '()', '(a,)'], "
                          "input_dtypes: [INT8, '', UINT64], outputs: ['(5,)'], output_dtypes: [Q]";
    const char *rows = select_rows(pattern, NULL, (struct ks_selection){.max_gib = 100 / 0x1p30});

    assert_true(g_str_has_prefix(rows, "10;;10|5 [the type 'Q' is unknown"));
    assert_contains(rows, "dropped 1/2");
}

static void test_sample_is_full_and_repeatable(void **state)
{
    const char *pattern =
        "iterators: {a: 'range(1, 1000)', b: ODD}, inputs: ['(a,)'], outputs: ['()']";
    struct ks_selection selection = {.max_rows = 5, .max_gib = 100 / 0x1p30};
    const char *rows = select_rows(pattern, NULL, selection);

    assert_contains(rows, "drew 5 of 50 rows");
    assert_string_equal(rows, select_rows(pattern, NULL, selection));
    selection.seed = 1;
    assert_string_not_equal(rows, select_rows(pattern, NULL, selection));
}

static void test_routing_follows_the_first_mention(void **state)
{
    static const char *const routes[][2] = {{"Alt", "p"},
                                            {"Own", "elementwise_binary"},
                                            {"Free", "it is zero-cost"},
                                            {"Heir", "it is skipped"},
                                            {"Each", "elementwise_binary"},
                                            {"Net", "it is communication"},
                                            {"Far", "it has no pattern"}};
    const char *folder = test_folder();
    const char *config =
        test_write(folder, "g.yaml",
                   "patterns: {p: {}, elementwise_binary: {}}\n"
                   "assignments: {A: p, Own: elementwise_binary, Free: p, S: skip}");
    const char *mapping = test_write(
        folder, "m.yaml",
        "operator_mappings:\n"
        "  a: {kernel_type: A, alternate_kernel_types: [Alt, Own]}\n"
        "  b: {kernel_type: Alt, composite: true, alternate_kernel_types: []}\n"
        "  c: {kernel_type: Free, zero_cost: true}\n"
        "  d: {kernel_type: S, query_mode: elementwise, alternate_kernel_types: [Heir]}\n"
        "  e: {kernel_type: Each, query_mode: elementwise}\n"
        "  f: {kernel_type: Net, category: communication}\n"
        "  g: {kernel_type: Alt, alternate_kernel_types: [Far]}\n"
        "  h: {composite: true}\n");
    g_autoptr(ks_router) router = ks_router_open(config, mapping, NULL, NULL);
    struct ks_error err;

    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++) {
        struct ks_route route = ks_router_route(router, routes[i][0]);

        assert_string_equal(route.pattern ? route.pattern : route.reason, routes[i][1]);
    }
    config = test_write(folder, "g.yaml", "patterns: {norm: {}}\nassignments: {A: nrom}");
    assert_null(ks_router_open(config, NULL, NULL, &err));
    assert_contains(err.text, "g.yaml:2: unknown pattern 'nrom'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_patterns_expand_in_order),
        cmocka_unit_test(test_model_pairs_obey_constraints),
        cmocka_unit_test(test_mistakes_are_named),
        cmocka_unit_test(test_budget_uses_each_slots_own_type),
        cmocka_unit_test(test_sample_is_full_and_repeatable),
        cmocka_unit_test(test_routing_follows_the_first_mention),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
