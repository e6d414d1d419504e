/* value.h - what an expression gives, and what a parameter or a dimension is. */
#ifndef KS_VALUE_H
#define KS_VALUE_H
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum ks_value_kind { KS_VALUE_INT, KS_VALUE_FLOAT, KS_VALUE_BOOL, KS_VALUE_STRING, KS_VALUE_LIST };

/* A value owns nothing: strings are interned, and lists belong to their expression. */
struct ks_value {
    enum ks_value_kind kind;
    union {
        int64_t integer; /* also a bool, as 0 or 1 */
        double real;
        const char *string;
        const struct ks_value_list *list;
    };
};

/* Append the value as a person would write it: 4, 0.5, true, rcr. */
void ks_value_append(GString *text, struct ks_value value);
#endif
