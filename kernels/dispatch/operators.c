/* The operators of value.h, and the lists that they make. */
#include <stdlib.h>
#include <string.h>

#include "value.h"

#define MOST_ITEMS 1000000
#define BY_ZERO "division by zero"

static void *allocate(struct frame *f, size_t bytes)
{
    void **block = f->fault ? NULL : malloc(sizeof *block + bytes);

    if (!block) {
        fault(f, "out of memory");
        return NULL;
    }
    *block = f->blocks;
    f->blocks = block;
    return block + 1;
}

void frame_clear(struct frame *f)
{
    memset(f->is_kept, 0, sizeof f->is_kept);
    while (f->blocks) {
        void **block = f->blocks;

        f->blocks = *block;
        free(block);
    }
}

value *make_list(struct frame *f, enum kind kind, double count, value *list)
{
    if (count >= MOST_ITEMS)
        fault(f, "a list is too long");
    value *items = allocate(f, f->fault ? 0 : (size_t)count * sizeof *items);

    *list = (value){kind, items ? (int)count : 0, .items = items};
    return items;
}

/* Of `times` copies of the items. */
static value repeat(struct frame *f, enum kind kind, const value *items, int count, int64_t times)
{
    value list, *copies = make_list(f, kind, times > 0 ? (double)count * (double)times : 0, &list);

    for (int i = 0; i < list.count; i++)
        copies[i] = items[i % count];
    return list;
}

value copy_list(struct frame *f, enum kind kind, const value *items, int count)
{
    return repeat(f, kind, items, count, 1);
}

value flatten(struct frame *f, enum kind kind, value lists)
{
    double count = 0;

    for (int i = 0; i < lists.count; i++)
        count += lists.items[i].count;
    value list, *items = make_list(f, kind, count, &list);

    for (int i = 0; items && i < lists.count; i++)
        for (int j = 0; j < lists.items[i].count; j++)
            *items++ = lists.items[i].items[j];
    return list;
}

/* Of the first `length` bytes of `start`, and then `rest`. */
static value make_text(struct frame *f, const char *start, size_t length, const char *rest)
{
    char *made = allocate(f, length + strlen(rest) + 1);

    if (!made)
        return integer(0);
    memcpy(made, start, length);
    memcpy(made + length, rest, strlen(rest) + 1);
    return text(made);
}

static const char *next_letter(const char *letter)
{
    while ((*++letter & 0xc0) == 0x80)
        ;
    return letter;
}

value call_len(struct frame *f, const value *arguments, int count)
{
    int64_t letters = 0;

    if (arguments->kind != KIND_TEXT)
        return is_list(*arguments) ? integer(arguments->count) : fault(f, "a number has no len()");
    for (const char *letter = arguments->text; *letter; letter = next_letter(letter))
        letters++;
    return integer(letters);
}

static value item_at(struct frame *f, value whole, value index)
{
    int64_t count = call_len(f, &whole, 1).integer;

    if (index.kind != KIND_INTEGER || index.integer >= count || index.integer < -count)
        return fault(f, "an index is out of range");
    int64_t position = index.integer + (index.integer < 0 ? count : 0);

    if (is_list(whole))
        return whole.items[position];
    const char *letter = whole.text;

    while (position--)
        letter = next_letter(letter);
    return make_text(f, letter, (size_t)(next_letter(letter) - letter), "");
}

/* Every double and every 64-bit integer is a long double. */
static long double widened(value number)
{
    return number.kind == KIND_REAL ? (long double)number.real : (long double)number.integer;
}

static int common_length(value a, value b);

static bool same(value a, value b)
{
    if (is_number(a) || a.kind != b.kind)
        return is_number(a) && is_number(b) && widened(a) == widened(b);
    return is_list(a) ? a.count == b.count && common_length(a, b) == a.count
                      : !strcmp(a.text, b.text);
}

/* How many items two lists begin with alike. */
static int common_length(value a, value b)
{
    int length = 0;

    while (length < a.count && length < b.count && same(a.items[length], b.items[length]))
        length++;
    return length;
}

static value rank(struct frame *f, enum operation operation, value a, value b)
{
    if (is_number(a) && is_number(b)) {
        long double x = widened(a), y = widened(b);

        return integer((operation <= AT_MOST ? x < y : x > y) ||
                       (x == y && (operation == AT_MOST || operation == AT_LEAST)));
    }
    if (a.kind != b.kind)
        return fault(f, "values of different kinds have no order");
    if (a.kind == KIND_TEXT)
        return rank(f, operation, integer(strcmp(a.text, b.text)), integer(0));
    int at = common_length(a, b);

    return at < a.count && at < b.count ? rank(f, operation, a.items[at], b.items[at])
                                        : rank(f, operation, integer(a.count), integer(b.count));
}

static value is_within(struct frame *f, value part, value whole)
{
    bool is_found = false;

    if (part.kind == KIND_TEXT && whole.kind == KIND_TEXT)
        return integer(strstr(whole.text, part.text) != NULL);
    for (int i = 0; i < whole.count && !is_found; i++)
        is_found = same(part, whole.items[i]);
    return is_list(whole) ? integer(is_found) : fault(f, "'in' needs a list, or two strings");
}

static value on_reals(struct frame *f, enum operation operation, double a, double b)
{
    if (b == 0 && operation >= DIVIDE && operation <= MODULO)
        return fault(f, BY_ZERO);
    switch (operation) {
    case ADD:
    case SUBTRACT:
        return real(operation == ADD ? a + b : a - b);
    case MULTIPLY:
    case DIVIDE:
        return real(operation == MULTIPLY ? a * b : a / b);
    case FLOOR_DIVIDE:
    case MODULO:
        return real(operation == MODULO ? ks_real_modulo(a, b) : ks_real_floor_divide(a, b));
    case POWER:
        return !isfinite(pow(a, b)) && isfinite(a) && isfinite(b)
                   ? fault(f, "a power has no finite value")
                   : real(pow(a, b));
    default:
        return fault(f, "an operator on bits got a float");
    }
}

static value fitted(struct frame *f, __int128 number)
{
    return number == (int64_t)number ? integer((int64_t)number) : fault(f, TOO_LARGE);
}

static value raised(struct frame *f, int64_t base, int64_t exponent)
{
    value result = integer(1);

    if (exponent < 0)
        return on_reals(f, POWER, (double)base, (double)exponent);
    /* Past this, -1, 0 and 1 repeat, and any other base has overflowed. */
    for (int64_t i = exponent > 64 ? 64 + exponent % 2 : exponent; i > 0; i--)
        result = fitted(f, (__int128)result.integer * base);
    return result;
}

static value on_integers(struct frame *f, enum operation operation, int64_t a, int64_t b)
{
    switch (operation) {
    case ADD:
        return fitted(f, (__int128)a + b);
    case SUBTRACT:
        return fitted(f, (__int128)a - b);
    case MULTIPLY:
        return fitted(f, (__int128)a * b);
    case DIVIDE:
        return b ? real(ks_divide_exactly(a, b)) : fault(f, BY_ZERO);
    case FLOOR_DIVIDE:
        return b == -1 ? fitted(f, -(__int128)a)
               : b     ? integer(ks_floor_divide(a, b))
                       : fault(f, BY_ZERO);
    case MODULO:
        return b ? integer(b == -1 ? 0 : ks_modulo(a, b)) : fault(f, BY_ZERO);
    case POWER:
        return raised(f, a, b);
    case SHIFT_LEFT:
    case SHIFT_RIGHT:
        if (b < 0)
            return fault(f, "a shift count is negative");
        return operation == SHIFT_LEFT ? fitted(f, a * ((__int128)1 << (b < 64 ? b : 64)))
                                       : integer(a >> (b < 63 ? b : 63));
    default:
        return integer(operation == BIT_AND ? a & b : operation == BIT_OR ? a | b : a ^ b);
    }
}

static value on_sequences(struct frame *f, enum operation operation, value a, value b)
{
    if (operation == ADD && a.kind == b.kind)
        return is_list(a) ? flatten(f, a.kind, (value){KIND_LIST, 2, .items = (value[]){a, b}})
                          : make_text(f, a.text, strlen(a.text), b.text);
    value list = is_list(a) ? a : b, times = is_list(a) ? b : a;

    if (operation == MULTIPLY && is_list(list) && times.kind == KIND_INTEGER)
        return repeat(f, list.kind, list.items, list.count, times.integer);
    return fault(f, "arithmetic got a string or a list");
}

value operate(struct frame *f, enum operation operation, value a, value b)
{
    if (operation < LESS && a.kind == KIND_INTEGER && b.kind == KIND_INTEGER)
        return on_integers(f, operation, a.integer, b.integer);
    if (operation < LESS)
        return is_number(a) && is_number(b) ? on_reals(f, operation, as_real(a), as_real(b))
                                            : on_sequences(f, operation, a, b);
    if (operation < EQUAL)
        return rank(f, operation, a, b);
    if (operation < IN)
        return integer(same(a, b) == (operation == EQUAL));
    return operation == IN ? is_within(f, a, b) : item_at(f, a, b);
}
