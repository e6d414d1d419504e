/* terminal.h - text that is safe to show, whatever a user's file or a compiler put in it. */
#ifndef KS_TERMINAL_H
#define KS_TERMINAL_H
#include <glib.h>
#include <stdio.h>

/* Append `text`, with escapes such as \x1b for control characters and bytes that are not UTF-8.
 * Returns the number of columns that it takes. */
int ks_terminal_append(GString *shown, const char *text);

/* Write one line in that way, adding its newline. */
void ks_terminal_line(FILE *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Likewise for each line of `text`, in one write, with `prefix` before the first. */
void ks_terminal_lines(FILE *out, const char *prefix, const char *text);
#endif
