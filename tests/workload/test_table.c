#include "tests/support/testing.h"
#include "util/file.h"
#include "workload/lines.h"
#include "workload/table.h"

static bool has_size(const struct ks_table *table, void *context)
{
    return ks_table_column(table, "size") >= 0 && ks_table_column(table, "op_name") >= 0;
}

/* The line that an error in this row would name. */
static long line_of(const struct ks_table *table, const char *path)
{
    struct ks_error err;

    ks_table_error(table, &err, "x");
    return strtol(err.text + strlen(path) + strlen(":"), NULL, 10);
}

/* Each row as "LINE:NAME=SIZE ", or the error. */
static const char *read_path(const char *path, bool as_real)
{
    struct ks_error err;
    g_autoptr(ks_table) table = ks_table_open(path, has_size, NULL, "header", &err);
    const char *rows = "";
    int status = -1;

    while (table && (status = ks_table_next(table, &err)) > 0) {
        int column = ks_table_column(table, "size");
        int64_t size = 0;
        double real = 0;

        status = as_real ? ks_table_real(table, column, &real, &err)
                         : ks_table_integer(table, column, 1, &size, &err);
        if (status < 0)
            break;
        rows = test_format("%s%ld:%s=%.10g ", rows, line_of(table, path),
                           ks_table_cell(table, ks_table_column(table, "op_name")),
                           real + (double)size);
    }
    return status < 0 ? test_format("%s", err.text) : rows;
}

static const char *read_text(const char *text, bool as_real)
{
    return read_path(test_write(test_folder(), "t.csv", text), as_real);
}

static void test_reads_what_spreadsheets_save(void **state)
{
    static const char *const cases[][2] = {
        {"op_name,size\na,1\nb,2", "2:a=1 3:b=2 "},
        {"\xef\xbb\xbfSIZE;Op Name\r\n1;a\r\n\r\n;\r\n 2 ; b\r\n", "2:a=1 5:b=2 "},
        {"Sizes, \"2024\n\nop_name\tsize\ra\t1\r# c\rb\t2\r", "4:a=1 6:b=2 "},
        {"op_name,size\n\"a,\n\n\"\"b\",1\nop_name,size\nc,2\n", "2:a,\n\n\"b=1 6:c=2 "},
        {"op_name;size\na;4,096\nb;4 096\nc;4096,0\nd;4.096E+03\ne;1.048.576\n",
         "2:a=4096 3:b=4096 4:c=4096 5:d=4096 6:e=1048576 "},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(read_text(cases[i][0], false), cases[i][1]);
    assert_string_equal(read_text("op_name;size\na;0,5\nb;1.234,5\n", true), "2:a=0.5 3:b=1234.5 ");
}

static void test_reads_utf16(void **state)
{
    const char *path = test_format("%s/t.csv", test_folder());
    gsize size;
    g_autofree char *text =
        g_convert("op_name\tsize\r\na\t7\r\n", -1, "UTF-16", "UTF-8", NULL, &size, NULL);

    assert_int_equal(ks_file_write(path, text, size, NULL), 0);
    assert_string_equal(read_path(path, false), "2:a=7 ");
}

static void test_refuses_with_line_and_cause(void **state)
{
    g_autofree char *endless = g_strnfill(KS_LINE_MAX_BYTES + 1, 'x');
    const char *const cases[][2] = {
        {"", "t.csv: found no header"},
        {"op_name,size\n\na,0\n", "t.csv:3: size must be a whole number of at least 1, not '0'"},
        {"op_name;size\na;4.096\n", "not '4.096'"},
        {"op_name;size\na;16.000\n", "two readings"},
        {"op_name,size\na,99999999999999999999\n", "t.csv:2: size must be"},
        {"op_name,size\n\"a,1\nb,2\n", "t.csv:2: a quote is not closed"},
        {"size,op_name\n#DIV/0!,a\n", "not '#DIV/0!'"},
        {endless, "t.csv:1: the line is longer"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(read_text(cases[i][0], false), cases[i][1]);
    assert_contains(read_text("op_name;size\na;1,234\n", true), "two readings");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_reads_what_spreadsheets_save),
        cmocka_unit_test(test_reads_utf16),
        cmocka_unit_test(test_refuses_with_line_and_cause),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
