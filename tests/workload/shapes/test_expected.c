/* Against the tables in ../shared/data, which came from msmodeling's router and a separate script.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/testing.h"
#include "workload/shapes/file.h"
#include "workload/shapes/layers.h"
#include "workload/shapes/router.h"
#include "workload/shapes/selection.h"

#define DATA KS_TEST_ROOT "/../shared/data/"

/* The lines after the header, each split at its tabs. */
static GPtrArray *read_expected(const char *name)
{
    char *text;

    if (!g_file_get_contents(test_format(DATA "%s", name), &text, NULL, NULL)) {
        print_message("skipped: there is no ../shared/data/%s\n", name);
        skip();
    }

    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    for (char **line = lines + 1; *line; line++)
        g_ptr_array_add(rows, g_strsplit(*line, "\t", -1));
    g_free(text);
    return rows;
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* `expected` is a kernel type, a count and a hash. */
static void check_rows(const struct ks_router *router, char **expected, bool is_distinct)
{
    struct ks_error err;
    g_autoptr(GPtrArray) rows = ks_router_rows(router, expected[0], &err);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);

    assert_succeeds(rows ? 0 : -1, err);
    /* Only the two MoE generators have repeats in the tables. */
    if (is_distinct || (!strstr(expected[0], "Grouped") && !strstr(expected[0], "Dispatch")))
        ks_rows_select_distinct(rows, expected[0], &(struct ks_selection){0}, NULL);
    for (guint i = 0; rows && i < rows->len; i++)
        g_ptr_array_add(lines, ks_row_text(rows->pdata[i]));
    g_ptr_array_sort(lines, compare_lines);
    for (guint i = 0; i < lines->len; i++) {
        g_checksum_update(hash, lines->pdata[i], -1);
        g_checksum_update(hash, (const guchar *)"\n", 1);
    }
    assert_string_equal(
        test_format("%s %u %s", expected[0], lines->len, g_checksum_get_string(hash)),
        test_format("%s %s %s", expected[0], expected[1], expected[2]));
}

static void check_table(const char *name, const char *mapping, bool is_distinct)
{
    g_autoptr(GPtrArray) table = read_expected(name);
    g_autoptr(ks_router) router = ks_router_open(DATA "grids/config.yaml", mapping, NULL, NULL);
    const struct ks_node *types = ks_router_kernel_types(router);
    guint routed = 0;

    for (guint i = 0; i < table->len; i++)
        check_rows(router, table->pdata[i], is_distinct);
    for (size_t i = 0; i < types->count; i++)
        routed += ks_router_route(router, types->keys[i]->text).pattern != NULL;
    assert_true(is_distinct || routed == table->len);
}

static void test_grids_match_the_router(void **state)
{
    check_table("grids/expected.tsv", NULL, false);
    check_table("grids/expected_distinct.tsv", NULL, true);
    check_table("grids/expected_with_op_mapping.tsv", DATA "grids/op_mapping.yaml", false);
}

static void test_grids_match_for_named_models(void **state)
{
    g_autoptr(GPtrArray) table = read_expected("grids/expected_models.tsv");

    for (guint i = 0; i < table->len; i++) {
        char **row = table->pdata[i];
        g_autoptr(ks_router) router =
            ks_router_open(DATA "grids/config.yaml", NULL, (const char *[]){row[0], NULL}, NULL);

        check_rows(router, row + 1, true);
    }
}

/* `row` begins with a file and a tp. */
static struct ks_shape_list *read_source(char **row, long tokens)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    const char *path = test_format(DATA "shapes/%s", row[0]);
    struct ks_serving serving = {{&tokens, 1}, strtol(row[1], NULL, 10), 1};

    return serving.tp ? ks_layers_derive(path, &serving, notes, NULL)
                      : ks_shape_file_read(path, notes, NULL);
}

static const char *describe(const struct ks_listed_shape *shape, bool is_model)
{
    const char *dtype = is_model || !shape->dtype ? "-" : shape->dtype;

    return test_format(
        "%s %" PRId64 " %s %" PRId64 " %" PRId64 " %s %s%s %" PRId64, shape->op ? shape->op : "-",
        shape->dims[0], is_model ? "*" : test_format("%" PRId64, shape->dims[1]), shape->dims[2],
        shape->dims[3], shape->layout, dtype, strcmp(dtype, "fp8_e4m3") ? "" : "fn", shape->weight);
}

static void test_lists_logs_and_models_match(void **state)
{
    g_autoptr(GPtrArray) table = read_expected("shapes/expected.tsv");

    for (guint i = 0; i < table->len;) {
        char **first = table->pdata[i];
        g_autoptr(ks_shape_list) list = read_source(first, 1);

        if (!list || !list->shapes->len) {
            assert_string_equal(first[2], list ? "EMPTY" : "ERROR");
            i++;
        }
        for (guint j = 0; list && j < list->shapes->len; j++) {
            const struct ks_listed_shape *shape = (struct ks_listed_shape *)list->shapes->data + j;

            if (shape->kind != &ks_gemm_kind)
                continue;
            assert_true(i < table->len);
            g_autofree char *expected = g_strjoinv(" ", table->pdata[i++]);
            assert_string_equal(
                test_format("%s %s %s", first[0], first[1], describe(shape, *first[1] != '-')),
                expected);
        }
    }
}

static void test_attention_matches(void **state)
{
    g_autoptr(GPtrArray) table = read_expected("shapes/expected_attention.tsv");

    for (guint i = 0; i < table->len; i++) {
        char **row = table->pdata[i];
        g_autoptr(ks_shape_list) list = read_source(row, strstr(row[2], "decode") ? 1 : 1024);
        g_autofree char *expected = g_strjoinv(" ", row + 3);
        const struct ks_listed_shape *last =
            (struct ks_listed_shape *)list->shapes->data + list->shapes->len - 1;

        assert_true(g_str_has_prefix(last->op, row[2]));
        assert_string_equal(test_format("%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64,
                                        last->dims[1], last->dims[2], last->dims[5], last->dims[6]),
                            expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_grids_match_the_router),
        cmocka_unit_test(test_grids_match_for_named_models),
        cmocka_unit_test(test_lists_logs_and_models_match),
        cmocka_unit_test(test_attention_matches),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
