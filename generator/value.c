#include "generator/value.h"

#include <math.h>
#include <string.h>

bool ks_value_whole(struct ks_value value, int64_t *integer)
{
    if (ks_value_is_integer(value)) {
        *integer = value.integer;
        return true;
    }
    if (value.kind != KS_VALUE_FLOAT || value.real != floor(value.real) || value.real < -0x1p63 ||
        value.real >= 0x1p63)
        return false;
    *integer = (int64_t)value.real;
    return true;
}

static void append_float(GString *text, double real)
{
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, formats[i], real), NULL) == real)
            break;
    g_string_append(text, digits);
    if (isfinite(real) && !strpbrk(digits, ".e"))
        g_string_append(text, ".0");
}

void ks_value_append(GString *text, struct ks_value value)
{
    switch (value.kind) {
    case KS_VALUE_INT:
        g_string_append_printf(text, "%" G_GINT64_FORMAT, value.integer);
        break;
    case KS_VALUE_FLOAT:
        append_float(text, value.real);
        break;
    case KS_VALUE_BOOL:
        g_string_append(text, value.integer ? "true" : "false");
        break;
    case KS_VALUE_STRING:
        g_string_append(text, value.string);
        break;
    case KS_VALUE_LIST:
        g_string_append_c(text, value.list->is_tuple ? '(' : '[');
        for (size_t i = 0; i < value.list->count; i++) {
            g_string_append(text, i ? ", " : "");
            ks_value_append(text, value.list->items[i]);
        }
        g_string_append_c(text, value.list->is_tuple ? ')' : ']');
        break;
    }
}

char *ks_value_text(struct ks_value value)
{
    GString *text = g_string_new(NULL);

    ks_value_append(text, value);
    return g_string_free(text, FALSE);
}
