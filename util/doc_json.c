/* doc_json.c - a tree as compact JSON. cJSON cannot do this: it rounds 64-bit integers. */
#include "util/doc.h"

#include <string.h>

static const char *skip_digits(const char *at)
{
    size_t count = strspn(at, "0123456789");

    return count ? at + count : NULL;
}

static bool is_json_number(const char *text)
{
    const char *at = text + (*text == '-');

    at = *at == '0' ? at + 1 : skip_digits(at);
    if (at && *at == '.')
        at = skip_digits(at + 1);
    if (at && *at == 'e')
        at = skip_digits(at + 1 + (at[1] == '-' || at[1] == '+'));
    return at && !*at;
}

static void append_string(GString *json, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    g_string_append_c(json, '"');
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);

        if (letter == '"' || letter == '\\')
            g_string_append_printf(json, "\\%c", *at);
        /* More than JSON asks for: YAML refuses these raw, or takes them for line ends. */
        else if (g_unichar_iscntrl(letter) || letter == 0x2028 || letter == 0x2029 ||
                 letter == 0xfffe || letter == 0xffff)
            g_string_append_printf(json, "\\u%04x", letter);
        else
            g_string_append_unichar(json, letter);
    }
    g_string_append_c(json, '"');
}

void ks_node_append_json(GString *json, const struct ks_node *node)
{
    const char *text = node->text;

    switch (node->kind) {
    case KS_NODE_NULL:
        g_string_append(json, "null");
        break;
    case KS_NODE_SCALAR:
        if (is_json_number(text) || strcmp(text, "true") == 0 || strcmp(text, "false") == 0)
            g_string_append(json, text);
        else
            append_string(json, text);
        break;
    case KS_NODE_LIST:
    case KS_NODE_MAP:
        g_string_append_c(json, node->kind == KS_NODE_MAP ? '{' : '[');
        for (size_t i = 0; i < node->count; i++) {
            g_string_append(json, i ? "," : "");
            if (node->keys) {
                append_string(json, node->keys[i]->text);
                g_string_append_c(json, ':');
            }
            ks_node_append_json(json, node->items[i]);
        }
        g_string_append_c(json, node->kind == KS_NODE_MAP ? '}' : ']');
        break;
    }
}
