/* notes.h - what a user should be told, gathered for a command to print. */
#ifndef KS_NOTES_H
#define KS_NOTES_H
#include <glib.h>

/* Add a text, for g_free, to `notes` unless it is there already. */
void ks_note(GPtrArray *notes, const char *format, ...) __attribute__((format(printf, 2, 3)));
#endif
