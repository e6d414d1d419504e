#include "tests/support/testing.h"
#include "util/terminal.h"

static void text_is_escaped_and_measured(void **state)
{
    static const struct {
        const char *text, *shown;
        int width;
    } cases[] = {
        {"", "", 0},
        {"plain text", "plain text", 10},
        {"\u00b5s", "\u00b5s", 2},
        {"\u884c\u5217", "\u884c\u5217", 4}, /* wide */
        {"e\u0301", "e\u0301", 1},           /* with a combining accent */
        {"\x1b[2J", "\\x1b[2J", 7},
        {"\r\n\t\x7f", "\\x0d\\x0a\\x09\\x7f", 16},
        {"\xc2\x9b", "\\xc2\\x9b", 8},           /* the one-character form of ESC [ */
        {"\xe2\x80\x8f", "\\xe2\\x80\\x8f", 12}, /* right to left */
        {"\xe2\x80\xa8", "\\xe2\\x80\\xa8", 12}, /* a line separator */
        {"\xff!", "\\xff!", 5},
        {"\xe8\xa1", "\\xe8\\xa1", 8},           /* cut short */
        {"\xc0\xaf", "\\xc0\\xaf", 8},           /* too long a form */
        {"\xed\xa0\x80", "\\xed\\xa0\\x80", 12}, /* a surrogate */
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) shown = g_string_new(NULL);

        assert_int_equal(ks_terminal_append(shown, cases[i].text), cases[i].width);
        assert_string_equal(shown->str, cases[i].shown);
    }
}

static void a_line_stays_one_line(void **state)
{
    char written[64] = "";
    FILE *out = fmemopen(written, sizeof written, "w");

    ks_terminal_line(out, "%d: %s", 7, "two\nlines");
    assert_int_equal(fclose(out), 0);
    assert_string_equal(written, "7: two\\x0alines\n");
}

static void lines_keep_their_breaks_and_end_with_one(void **state)
{
    static const char *const cases[][2] = {{"one", "> one\n"},
                                           {"one\n", "> one\n"},
                                           {"one\n\n\ttwo", "> one\n\n two\n"},
                                           {"\a\n", "> \\x07\n"}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        char written[64] = "";
        FILE *out = fmemopen(written, sizeof written, "w");

        ks_terminal_lines(out, "> ", cases[i][0]);
        assert_int_equal(fclose(out), 0);
        assert_string_equal(written, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_escaped_and_measured),
        cmocka_unit_test(a_line_stays_one_line),
        cmocka_unit_test(lines_keep_their_breaks_and_end_with_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
