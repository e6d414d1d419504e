/* The functions of value.h. */
#include "value.h"

static double number_of(struct frame *f, value a)
{
    return as_real(is_number(a) ? a : fault(f, "a function of numbers got a string or a list"));
}

static int64_t integer_of(struct frame *f, value a)
{
    return (a.kind == KIND_INTEGER ? a : fault(f, "a function of integers got something else"))
        .integer;
}

static value list_of(struct frame *f, value a)
{
    return is_list(a) ? a : fault(f, "a function of a list got something else");
}

static value foremost(struct frame *f, enum operation before, const value *arguments, int count)
{
    value all = count == 1 ? list_of(f, *arguments) : (value){KIND_LIST, count, .items = arguments};
    int best = 0;

    for (int i = 1; i < all.count; i++)
        best = operate(f, before, all.items[i], all.items[best]).integer ? i : best;
    return all.count ? all.items[best] : fault(f, "min() or max() got an empty list");
}

value call_min(struct frame *f, const value *arguments, int count)
{
    return foremost(f, LESS, arguments, count);
}

value call_max(struct frame *f, const value *arguments, int count)
{
    return foremost(f, GREATER, arguments, count);
}

value call_abs(struct frame *f, const value *arguments, int count)
{
    return operate(f, MULTIPLY, integer(signbit(number_of(f, *arguments)) ? -1 : 1), *arguments);
}

static value rounded(struct frame *f, double (*rounding)(double), value a)
{
    value whole = a.kind == KIND_INTEGER ? a : narrowed(real(rounding(number_of(f, a))));

    return whole.kind == KIND_INTEGER ? whole : fault(f, TOO_LARGE);
}

/* Half to even, whatever rounding mode the caller has set. */
static double nearest(double number)
{
    return fabs(number - trunc(number)) == 0.5 ? 2 * round(number / 2) : round(number);
}

value call_int(struct frame *f, const value *arguments, int count)
{
    return rounded(f, trunc, *arguments);
}

value call_round(struct frame *f, const value *arguments, int count)
{
    return rounded(f, nearest, *arguments);
}

value call_ceil(struct frame *f, const value *arguments, int count)
{
    return rounded(f, ceil, *arguments);
}

value call_floor(struct frame *f, const value *arguments, int count)
{
    return rounded(f, floor, *arguments);
}

value call_float(struct frame *f, const value *arguments, int count)
{
    return real(number_of(f, *arguments));
}

value call_sqrt(struct frame *f, const value *arguments, int count)
{
    double number = number_of(f, *arguments);

    return number < 0 ? fault(f, "sqrt() got a negative number") : real(sqrt(number));
}

value call_log2(struct frame *f, const value *arguments, int count)
{
    double number = number_of(f, *arguments);

    return number <= 0 ? fault(f, "log2() needs a number above 0") : real(log2(number));
}

value call_range(struct frame *f, const value *arguments, int count)
{
    __int128 first = count > 1 ? integer_of(f, arguments[0]) : 0;
    __int128 span = integer_of(f, arguments[count > 1]) - first;
    __int128 step = count > 2 ? integer_of(f, arguments[2]) : 1;

    if (!step)
        return fault(f, "a range's step cannot be 0");
    __int128 length = span && (span < 0) == (step < 0) ? span / step + (span % step != 0) : 0;
    value list, *items = make_list(f, KIND_LIST, (double)length, &list);

    for (int i = 0; i < list.count; i++)
        items[i] = integer((int64_t)(first + i * step));
    return list;
}

value call_list(struct frame *f, const value *arguments, int count)
{
    value list = list_of(f, *arguments);

    list.kind = KIND_LIST;
    return list;
}

value call_sum(struct frame *f, const value *arguments, int count)
{
    value list = list_of(f, *arguments), sum = integer(0);

    for (int i = 0; i < list.count; i++)
        sum = operate(f, ADD, sum, list.items[i]);
    return sum;
}

value call_gcd(struct frame *f, const value *arguments, int count)
{
    uint64_t divisor = 0;

    for (int i = 0; i < count; i++) {
        for (uint64_t other = ks_magnitude(integer_of(f, arguments[i])), rest; other;
             other = rest) {
            rest = divisor % other;
            divisor = other;
        }
    }
    return divisor > INT64_MAX ? fault(f, TOO_LARGE) : integer((int64_t)divisor);
}

value call_cdiv(struct frame *f, const value *arguments, int count)
{
    return operate(f, ADD, operate(f, FLOOR_DIVIDE, arguments[0], arguments[1]),
                   integer(truth(operate(f, MODULO, arguments[0], arguments[1]))));
}

value call_align(struct frame *f, const value *arguments, int count)
{
    return operate(f, MULTIPLY, call_cdiv(f, arguments, count), arguments[1]);
}

value call_lookup(struct frame *f, const value *arguments, int count)
{
    value table = list_of(f, *arguments);

    for (int i = 0; i < table.count; i++) {
        if (table.items[i].count != 2)
            return fault(f, "lookup() needs a list of pairs");
        if (operate(f, EQUAL, table.items[i].items[0], arguments[1]).integer)
            return table.items[i].items[1];
    }
    return count > 2 ? arguments[2] : fault(f, "lookup() finds no such key");
}
