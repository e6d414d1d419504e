/* value.h - the values of a family's expressions, with Python's arithmetic on 64-bit integers. */
#ifndef KS_DISPATCH_VALUE_H
#define KS_DISPATCH_VALUE_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "division.h"

/* A bool is an integer. A fault stands for a constant that could not be worked out. */
enum kind { KIND_INTEGER, KIND_REAL, KIND_TEXT, KIND_LIST, KIND_TUPLE, KIND_FAULT };

typedef struct value {
    enum kind kind;
    int count; /* of a list's items */
    union {
        int64_t integer;
        double real;
        const char *text; /* also a fault's */
        const struct value *items;
    };
} value;

#define MOST_KEPT 128

/* One evaluation. After a fault it runs on with made-up values, so that no step need test for one.
 */
struct frame {
    const value *dims, *constants;
    int64_t offset;    /* `i` in a fill */
    const char *fault; /* the first */
    void **blocks;     /* of the lists and texts that were made; each begins with the one before */
    bool is_kept[MOST_KEPT];
    value kept[MOST_KEPT];
};

/* The value of a formula, which is worked out once however often it is used. */
static inline value once(struct frame *f, int slot, value (*formula)(struct frame *f))
{
    if (slot >= MOST_KEPT)
        return formula(f);
    if (!f->is_kept[slot])
        f->kept[slot] = formula(f);
    f->is_kept[slot] = true;
    return f->kept[slot];
}

/* Frees what was made, and forgets what was kept. */
void frame_clear(struct frame *f);

static inline value integer(int64_t number)
{
    return (value){KIND_INTEGER, .integer = number};
}

static inline value real(double number)
{
    return (value){KIND_REAL, .real = number};
}

static inline value text(const char *word)
{
    return (value){KIND_TEXT, .text = word};
}

static inline value fault(struct frame *f, const char *cause)
{
    if (!f->fault)
        f->fault = cause;
    return integer(0);
}

static inline value constant(struct frame *f, int slot)
{
    value found = f->constants[slot];

    return found.kind == KIND_FAULT ? fault(f, found.text) : found;
}

static inline bool is_number(value a)
{
    return a.kind <= KIND_REAL;
}

static inline bool is_list(value a)
{
    return a.kind == KIND_LIST || a.kind == KIND_TUPLE;
}

static inline double as_real(value number)
{
    return number.kind == KIND_REAL ? number.real : (double)number.integer;
}

static inline bool truth(value a)
{
    if (is_number(a))
        return a.kind == KIND_REAL ? a.real != 0 : a.integer != 0;
    return is_list(a) ? a.count != 0 : *a.text != 0;
}

/* An integer if the number is whole and fits, and otherwise the same. */
static inline value narrowed(value a)
{
    bool is_whole =
        a.kind == KIND_REAL && a.real >= -0x1p63 && a.real < 0x1p63 && a.real == floor(a.real);

    return is_whole ? integer((int64_t)a.real) : a;
}

/* clang-format off */
enum operation {
    ADD, SUBTRACT, MULTIPLY, DIVIDE, FLOOR_DIVIDE, MODULO, POWER, SHIFT_LEFT, SHIFT_RIGHT, BIT_AND,
    BIT_OR, BIT_XOR, LESS, AT_MOST, GREATER, AT_LEAST, EQUAL, UNEQUAL, IN, INDEX
};
/* clang-format on */

#define TOO_LARGE "a result does not fit a 64-bit integer"

value operate(struct frame *f, enum operation operation, value a, value b);

/* Each function is given its arguments and how many there are. */
typedef value built_in(struct frame *f, const value *arguments, int count);
built_in call_min, call_max, call_abs, call_int, call_float, call_round, call_len, call_range,
    call_list, call_sum, call_ceil, call_floor, call_sqrt, call_log2, call_gcd, call_cdiv,
    call_lookup, call_align;

/* Room for `count` items in `list`; NULL, with an empty list, after a fault. */
value *make_list(struct frame *f, enum kind kind, double count, value *list);
value copy_list(struct frame *f, enum kind kind, const value *items, int count);

/* The items of the lists in a list, as one list. */
value flatten(struct frame *f, enum kind kind, value lists);
#endif
