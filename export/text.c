#include "export/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "util/embedded.h"

/* The keywords of C and C++, and what compilers and the usual headers define. */
static const char reserved[] =
    "^(align(as|of)|and(_eq)?|asm|auto|bit(and|or)|bool|break|case|catch|char(\\d+_t)?|class|compl|"
    "concept|const(eval|expr|init|_cast)?|continue|co_(await|return|yield)|decltype|default|delete|"
    "do|double|(dynamic|reinterpret|static)_cast|else|enum|explicit|export|extern|false|float|for|"
    "friend|goto|if|inline|int|long|mutable|namespace|new|noexcept|not(_eq)?|nullptr|operator|"
    "x?or(_eq)?|private|protected|public|register|requires|restrict|return|short|(un)?signed|"
    "sizeof|static(_assert)?|struct|switch|template|this|thread_local|throw|true|try|"
    "type(def|id|name|of)|union|using|virtual|void|volatile|while|\\w+_t|"
    "complex|errno|linux|unix|std(in|out|err)|[A-Z][A-Z0-9_]*[A-Z0-9]|I)$";

void ks_append_c_string(GString *code, const char *text, gssize size)
{
    g_string_append_c(code, '"');
    for (const char *at = text, *end = text + (size < 0 ? strlen(text) : (size_t)size); at < end;
         at++) {
        /* Two question marks may begin a trigraph. */
        if (g_ascii_isprint(*at) && !strchr("\"\\?", *at))
            g_string_append_c(code, *at);
        else
            g_string_append_printf(code, "\\%03o", (unsigned char)*at);
    }
    g_string_append_c(code, '"');
}

void ks_append_c_comment(GString *code, const char *text)
{
    for (const char *at = text; *at; at++) {
        char last = code->len ? code->str[code->len - 1] : ' ';

        if ((last == '*' && *at == '/') || (last == '/' && *at == '*') ||
            (last == '?' && *at == '?'))
            g_string_append_c(code, ' ');
        g_string_append_c(code, g_ascii_isprint(*at) && *at != '\\' ? *at : ' ');
    }
}

static void append_double(GString *code, double number)
{
    if (isfinite(number))
        g_string_append_printf(code, "%a", number);
    else
        g_string_append(code, isnan(number) ? "NAN" : number < 0 ? "-INFINITY" : "INFINITY");
}

void ks_append_c_value(GString *code, struct ks_value value)
{
    if (ks_value_is_integer(value)) {
        if (value.integer == INT64_MIN)
            g_string_append(code, "{.integer = INT64_MIN");
        else
            g_string_append_printf(code, "{.integer = %" PRId64, value.integer);
    } else if (value.kind == KS_VALUE_FLOAT) {
        append_double(g_string_append(code, "{KIND_REAL, .real = "), value.real);
    } else if (value.kind == KS_VALUE_STRING) {
        ks_append_c_string(g_string_append(code, "{KIND_TEXT, .text = "), value.string, -1);
    } else {
        g_string_append_printf(code, "{%s, %zu", value.list->is_tuple ? "KIND_TUPLE" : "KIND_LIST",
                               value.list->count);
        for (size_t i = 0; i < value.list->count; i++)
            ks_append_c_value(g_string_append(code, i ? ", " : ", .items = (const value[]){"),
                              value.list->items[i]);
        g_string_append(code, value.list->count ? "}" : "");
    }
    g_string_append_c(code, '}');
}

const char *ks_take_c_name(GHashTable *taken, const char *wanted)
{
    g_autoptr(GString) stem = g_string_new(NULL);

    /* Names that begin with an underscore, or have two together, are the compiler's. */
    for (const char *at = wanted; *at; at++)
        if (g_ascii_isalnum(*at) || (stem->len && stem->str[stem->len - 1] != '_'))
            g_string_append_c(stem, g_ascii_isalnum(*at) ? *at : '_');
    if (stem->len && stem->str[stem->len - 1] == '_')
        g_string_truncate(stem, stem->len - 1);
    if (!g_ascii_isalpha(*stem->str))
        g_string_prepend_c(stem, 'x');
    char *name =
        g_strconcat(stem->str, g_regex_match_simple(reserved, stem->str, 0, 0) ? "_" : "", NULL);

    for (int number = 2; g_hash_table_contains(taken, name); number++) {
        g_free(name);
        name = g_strdup_printf("%s_%d", stem->str, number);
    }
    g_hash_table_add(taken, name);
    return name;
}

static gboolean append_value(const GMatchInfo *match, GString *text, void *values)
{
    g_autofree char *key = g_match_info_fetch(match, 1);
    const char *const *pair = values;

    while (*pair && !g_str_equal(*pair, key))
        pair += 2;
    g_assert(*pair);
    g_string_append(text, pair[1]);
    return FALSE;
}

char *ks_fill_form(const char *path, const char *const *values)
{
    g_autoptr(GRegex) key = g_regex_new("@([A-Z]+)@", G_REGEX_RAW, 0, NULL);

    return g_regex_replace_eval(key, ks_embedded_find(path), -1, 0, 0, append_value, (void *)values,
                                NULL);
}
