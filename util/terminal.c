#include "util/terminal.h"

#include <stdbool.h>

/* Format characters include those that reverse the text after them. */
static bool is_printable(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);

    return type != G_UNICODE_CONTROL && type != G_UNICODE_FORMAT &&
           type != G_UNICODE_LINE_SEPARATOR && type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

int ks_terminal_append(GString *shown, const char *text)
{
    int width = 0;

    while (*text) {
        gunichar character = g_utf8_get_char_validated(text, -1);

        if (g_unichar_validate(character) && is_printable(character)) {
            g_string_append_unichar(shown, character);
            width += g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
            text = g_utf8_next_char(text);
        } else {
            g_string_append_printf(shown, "\\x%02x", (unsigned char)*text++);
            width += 4;
        }
    }
    return width;
}

void ks_terminal_line(FILE *out, const char *format, ...)
{
    g_autoptr(GString) shown = g_string_new(NULL);
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    ks_terminal_append(shown, text);
    (void)fprintf(out, "%s\n", shown->str);
}

void ks_terminal_lines(FILE *out, const char *prefix, const char *text)
{
    g_autoptr(GString) shown = g_string_new(prefix);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

    for (char **line = lines; *line && (**line || line[1]); line++) {
        ks_terminal_append(shown, g_strdelimit(*line, "\t", ' '));
        g_string_append_c(shown, '\n');
    }
    (void)fputs(shown->str, out);
}
