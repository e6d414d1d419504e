#include "util/quote.h"

#include <string.h>

void ks_quote(GString *text, const char *word)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=,.:/";
    g_autofree char *quoted = g_shell_quote(word);

    g_string_append_printf(text, "%s%s", text->len ? " " : "",
                           *word && !word[strspn(word, plain)] ? word : quoted);
}
