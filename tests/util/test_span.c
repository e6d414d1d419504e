#include "tests/support/testing.h"
#include "util/span.h"

static void spans_are_read_with_units_or_as_slurm_prints_them(void **state)
{
    static const struct {
        const char *text;
        double s;
    } cases[] = {{"90", 90},      {"0", 0},        {".5", 0.5},         {"1.5s", 1.5},
                 {"250ms", 0.25}, {"10m", 600},    {"10 min", 600},     {"2H", 7200},
                 {"1d", 86400},   {"1h30m", 5400}, {"1h 30m 5s", 5405}, {"1e3", 1000},
                 {"05:30", 330},  {"90:00", 5400}, {"1:02:03", 3723},   {"2-01:00:09", 176409}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        double s = -1;

        if (!ks_span_parse(cases[i].text, &s) || s != cases[i].s)
            fail_msg("\"%s\" gives %g", cases[i].text, s);
    }
}

static void anything_else_is_refused(void **state)
{
    static const char *const texts[] = {
        "",        "s",     ".",          "-5",  "1h30",      "5 parsecs", "1 2",
        "1.2.3",   "1e999", "inf",        "nan", "1:60",      "1:2",       ":30",
        "1-30:00", "1:00s", "1:00:00:00", "5s,", "UNLIMITED", "\u0661:00"};

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        double s;

        if (ks_span_parse(texts[i], &s))
            fail_msg("\"%s\" gives %g", texts[i], s);
    }
}

static void spans_are_shown_in_a_fitting_unit(void **state)
{
    static const struct {
        double s;
        const char *text;
    } cases[] = {{0, "in 1 s"},      {41.1, "in 42 s"},   {98, "in 98 s"},    {99, "in 2 min"},
                 {961, "in 17 min"}, {5939, "in 99 min"}, {12600, "in 3.5 h"}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) text = g_string_new("in ");

        ks_span_append(text, cases[i].s);
        assert_string_equal(text->str, cases[i].text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spans_are_read_with_units_or_as_slurm_prints_them),
        cmocka_unit_test(anything_else_is_refused),
        cmocka_unit_test(spans_are_shown_in_a_fitting_unit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
