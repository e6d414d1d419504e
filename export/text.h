/* text.h - users' text and values in generated files, where they must stay text. */
#ifndef KS_EXPORT_TEXT_H
#define KS_EXPORT_TEXT_H
#include "generator/value.h"

/* A string literal of C, in ASCII. A `size` of -1 ends the text at its NUL. */
void ks_append_c_string(GString *code, const char *text, gssize size);

/* Text for one line of a C comment. */
void ks_append_c_comment(GString *code, const char *text);

/* A constant initializer for a `value` (kernels/dispatch/value.h), outside any function. */
void ks_append_c_value(GString *code, struct ks_value value);

/* An identifier for C and C++ that is like `wanted` and not yet in the set `taken`, which then
 * owns it. */
const char *ks_take_c_name(GHashTable *taken, const char *wanted);

/* An embedded file with each @KEY@ replaced, for g_free. `values` has keys and their texts in turn,
 * and then NULL. */
char *ks_fill_form(const char *path, const char *const *values);
#endif
