#include "util/span.h"

#include <math.h>
#include <string.h>

#define DAY_S 86400.0

static bool parse_clock(const char *text, double *span_s)
{
    g_autoptr(GRegex) form =
        g_regex_new("^(?:(?:(\\d+)-)?(\\d+):)?(\\d+):([0-5]\\d)\\z", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    static const double units_s[] = {DAY_S, 3600, 60, 1};

    if (!g_regex_match(form, text, 0, &match))
        return false;
    for (int i = 0; i < 4; i++) {
        g_autofree char *digits = g_match_info_fetch(match, i + 1);

        *span_s += units_s[i] * g_ascii_strtod(digits, NULL);
    }
    return true;
}

static double unit_s(const char *name, size_t length)
{
    static const struct {
        const char *name;
        double s;
    } units[] = {{"ms", 1e-3}, {"s", 1},    {"sec", 1},  {"m", 60},
                 {"min", 60},  {"h", 3600}, {"d", DAY_S}};

    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (strlen(units[i].name) == length &&
            g_ascii_strncasecmp(units[i].name, name, length) == 0)
            return units[i].s;
    return NAN;
}

bool ks_span_parse(const char *text, double *span_s)
{
    *span_s = 0;
    if (strchr(text, ':'))
        return parse_clock(text, span_s);
    for (const char *at = text; g_ascii_isdigit(*at) || *at == '.';) {
        char *end;
        double number = g_ascii_strtod(at, &end);
        const char *unit = end + strspn(end, " ");
        size_t length = strspn(unit, G_CSET_a_2_z G_CSET_A_2_Z);

        /* Only a lone number may go without a unit: "1h30" could mean minutes or seconds. */
        if (end == at || (!length && (at != text || *unit)))
            return false;
        *span_s += number * (length ? unit_s(unit, length) : 1);
        at = unit + length + strspn(unit + length, " ");
        if (!*at)
            return isfinite(*span_s);
    }
    return false;
}

void ks_span_append(GString *text, double span_s)
{
    if (span_s < 99)
        g_string_append_printf(text, "%.0f s", fmax(ceil(span_s), 1));
    else if (span_s < 99 * 60)
        g_string_append_printf(text, "%.0f min", ceil(span_s / 60));
    else
        g_string_append_printf(text, "%.1f h", span_s / 3600);
}
