/* value.h - what an expression gives, and what a parameter or a dimension is. */
#ifndef KS_VALUE_H
#define KS_VALUE_H
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "util/intern.h"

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

struct ks_value_list {
    bool is_tuple;
    size_t count;
    struct ks_value items[];
};

static inline struct ks_value ks_value_int(int64_t integer)
{
    return (struct ks_value){.kind = KS_VALUE_INT, .integer = integer};
}

static inline struct ks_value ks_value_float(double real)
{
    return (struct ks_value){.kind = KS_VALUE_FLOAT, .real = real};
}

static inline struct ks_value ks_value_bool(bool truth)
{
    return (struct ks_value){.kind = KS_VALUE_BOOL, .integer = truth};
}

static inline struct ks_value ks_value_string(const char *text)
{
    return (struct ks_value){.kind = KS_VALUE_STRING, .string = ks_intern(text)};
}

/* An integer or a bool. */
static inline bool ks_value_is_integer(struct ks_value value)
{
    return value.kind == KS_VALUE_INT || value.kind == KS_VALUE_BOOL;
}

static inline bool ks_value_is_number(struct ks_value value)
{
    return ks_value_is_integer(value) || value.kind == KS_VALUE_FLOAT;
}

/* `number` must be one. */
static inline double ks_value_real(struct ks_value number)
{
    return number.kind == KS_VALUE_FLOAT ? number.real : (double)number.integer;
}

/* Whether the value is a whole number that fits 64 bits, such as 4, 4.0 or true. */
bool ks_value_whole(struct ks_value value, int64_t *integer);

/* Append the value as a person would write it: 4, 0.5, true, rcr. A float reads back exactly, and
 * as a float. */
void ks_value_append(GString *text, struct ks_value value);

/* The same text, for g_free. */
char *ks_value_text(struct ks_value value);
#endif
