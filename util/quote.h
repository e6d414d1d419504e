/* quote.h - words in a command that a shell may read. */
#ifndef KS_QUOTE_H
#define KS_QUOTE_H
#include <glib.h>

/* Append a word, after a space unless it is the first, and in quotes if it needs them. */
void ks_quote(GString *text, const char *word);
#endif
