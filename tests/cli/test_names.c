/* Names that hold markup, quotes, commas, escapes or a leading "=" stay text in every format.
 * tests/cluster/test_live.c has the metrics, and tests/browser the page as it is shown. */
#include <csv.h>
#include <string.h>

#include "tests/support/program.h"

/* As in families/names.yaml. */
#define FAMILY "=f,\"g\"</script><b>"
#define MODE "=SUM(1,2)<!--<script>"
#define KIND "-</title><svg onload=1>"
#define BASELINE "@vendor</td>,'"
static const char *const labels[] = {"=1+1", "<img src=x onerror='document.title=1'>",
                                     "a,\"b\"\r\n\033[31m\u2028\xe2\x80\xae&amp;"};

static const char *out;

/* The campaign's path is not even UTF-8. */
static int sweep(void **state)
{
    const char *campaign = test_write(test_folder(), "\xff<!--\033[2J.yaml",
                                      "family: " KS_TEST_ROOT "/tests/cli/families/names.yaml\n");

    out = test_format("%s/a \"b\" <c>", test_folder());
    return test_run(KSWEEP, "run", campaign, "--device", "cpu", "--out", out)->status;
}

static const char *report_as(const char *format)
{
    const char *text =
        test_out(assert_exits(test_start(KSWEEP, "report", out, "--format", format), 0));

    assert_true(g_utf8_validate(text, -1, NULL));
    return text;
}

static void a_terminal_gets_no_control_character(void **state)
{
    const char *texts[] = {report_as("text"),
                           test_out(assert_exits(test_start(KSWEEP, "status", out), 0))};

    assert_contains(texts[0], FAMILY " mode=" MODE ": n=64 kind=" KIND "\n");
    assert_contains(texts[0], "a,\"b\"\\x0d\\x0a\\x1b[31m\\xe2\\x80\\xa8\\xe2\\x80\\xae&amp;");
    assert_contains(texts[1], "/\\xff<!--\\x1b[2J.yaml");
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_false(g_regex_match_simple("[^\\n -~]", texts[i], G_REGEX_RAW, 0));
}

static void assert_names(const cJSON *ranking)
{
    assert_string_equal(test_text(ranking, "family"), FAMILY);
    assert_string_equal(test_text(ranking, "options/mode"), MODE);
    assert_string_equal(test_text(ranking, "shape/kind"), KIND);
    assert_string_equal(test_text(ranking, "baseline_name"), BASELINE);
}

static void assert_labels(const cJSON *list, const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        const cJSON *item;
        bool is_there = false;

        cJSON_ArrayForEach(item, list)
            is_there |= g_str_equal(path ? test_text(item, path) : item->valuestring, labels[i]);
        assert_true(is_there);
    }
}

static void json_and_t4_give_them_back(void **state)
{
    cJSON *json = cJSON_Parse(report_as("json")), *t4 = cJSON_Parse(report_as("t4"));

    assert_names(test_json(json, "rankings/0"));
    assert_labels(test_json(json, "rankings/0/results"), "parameters/label");
    assert_contains(test_text(json, "campaign/path"), "/\uFFFD<!--\033[2J.yaml");
    assert_names(test_json(t4, "metadata/rankings/0"));
    assert_labels(test_json(t4, "results"), "configuration/label");
    cJSON_Delete(json);
    cJSON_Delete(t4);
}

struct sheet {
    GHashTable *cells;
    size_t columns, column, rows;
};

static void on_cell(void *text, size_t size, void *data)
{
    struct sheet *sheet = data;
    char *cell = g_strndup(size ? text : "", size), *end;

    (void)g_ascii_strtod(cell, &end);
    if (*end && strchr("=+-@\t\r", *cell))
        fail_msg("a spreadsheet would run %s", cell);
    g_hash_table_add(sheet->cells, cell);
    sheet->column++;
}

static void on_row(int ending, void *data)
{
    struct sheet *sheet = data;

    if (!sheet->rows++)
        sheet->columns = sheet->column;
    assert_int_equal(sheet->column, sheet->columns);
    sheet->column = 0;
}

static void csv_keeps_each_in_one_cell_that_is_no_formula(void **state)
{
    const char *const expected[] = {"'" FAMILY, "'" MODE,  "'" KIND, "'" BASELINE,
                                    "'=1+1",    labels[1], labels[2]};
    const char *text = report_as("csv");
    g_autoptr(GHashTable) cells = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct sheet sheet = {cells};
    struct csv_parser parser;

    assert_int_equal(csv_init(&parser, CSV_STRICT), 0);
    assert_int_equal(csv_parse(&parser, text, strlen(text), on_cell, on_row, &sheet), strlen(text));
    csv_free(&parser);
    assert_int_equal(sheet.rows, 1 + 12);
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        if (!g_hash_table_contains(cells, expected[i]))
            fail_msg("no cell is %s", expected[i]);
}

static void the_page_holds_them_only_in_data_without_a_tag(void **state)
{
    const char *page = report_as("html"), *start = strstr(page, "<script");
    g_autofree char *data = g_strndup(start, strstr(start, "<script type=\"module\">") - start);
    g_auto(GStrv) blocks = g_strsplit(g_strchomp(data), "\n", -1);
    const char *last = blocks[g_strv_length(blocks) - 1];

    assert_null(strstr(page, "<!--"));
    assert_contains(page, "default-src 'none'");
    assert_contains(page, "connect-src 'none'");
    for (char **block = blocks; *block; block++)
        if (!g_regex_match_simple(
                "^<script type=\"application/json\" id=\"[a-z]+-\\d+\">[^<]*</script>$", *block,
                G_REGEX_RAW, 0))
            fail_msg("%s", *block);

    cJSON *index = cJSON_Parse(strchr(last, '>') + 1);
    assert_names(test_json(index, "rankings/0"));
    assert_labels(test_json(index, "sweeps/0/parameters/1/values"), NULL);
    cJSON_Delete(index);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_terminal_gets_no_control_character),
        cmocka_unit_test(json_and_t4_give_them_back),
        cmocka_unit_test(csv_keeps_each_in_one_cell_that_is_no_formula),
        cmocka_unit_test(the_page_holds_them_only_in_data_without_a_tag),
    };

    return cmocka_run_group_tests(tests, sweep, NULL);
}
