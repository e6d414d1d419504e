/* expr_lists.c - lists whose length is known only when they are evaluated. */
#include "generator/expr_tree.h"

/* An empty list with room for `count` items, or NULL after a fault. */
static struct ks_value_list *create(size_t count, bool is_tuple, struct ks_frame *frame)
{
    if (frame->fault || !frame->lists || count >= KS_EXPR_MAX_ITEMS - frame->item_count) {
        ks_fault(frame, "its lists have " G_STRINGIFY(KS_EXPR_MAX_ITEMS) " items or more");
        return NULL;
    }

    struct ks_value_list *list = g_malloc(sizeof *list + count * sizeof list->items[0]);
    *list = (struct ks_value_list){is_tuple, 0};
    frame->item_count += count;
    g_ptr_array_add(frame->lists, list);
    return list;
}

static struct ks_value value_of(const struct ks_value_list *list)
{
    return list ? (struct ks_value){.kind = KS_VALUE_LIST, .list = list} : ks_value_int(0);
}

static void append(struct ks_value_list *list, const struct ks_value *items, size_t count,
                   struct ks_frame *frame);

/* A term writes its list in the same place each time, so what is kept must be a copy. Copies also
 * count towards the limit, which bounds the work of whatever reads the result. */
static struct ks_value copy(struct ks_value value, struct ks_frame *frame)
{
    if (value.kind != KS_VALUE_LIST)
        return value;

    struct ks_value_list *list = create(value.list->count, value.list->is_tuple, frame);
    append(list, value.list->items, value.list->count, frame);
    return value_of(list);
}

static void append(struct ks_value_list *list, const struct ks_value *items, size_t count,
                   struct ks_frame *frame)
{
    for (size_t i = 0; list && i < count; i++)
        list->items[list->count++] = copy(items[i], frame);
}

struct ks_value ks_list_join(struct ks_value a, struct ks_value b, struct ks_frame *frame)
{
    if (a.list->is_tuple != b.list->is_tuple)
        return ks_fault(frame, "a list and a tuple cannot be joined");

    struct ks_value_list *list = create(a.list->count + b.list->count, a.list->is_tuple, frame);
    append(list, a.list->items, a.list->count, frame);
    append(list, b.list->items, b.list->count, frame);
    return value_of(list);
}

struct ks_value ks_list_repeat(struct ks_value list, int64_t times, struct ks_frame *frame)
{
    size_t count = list.list->count * (size_t)CLAMP(times, 0, KS_EXPR_MAX_ITEMS);
    struct ks_value_list *whole = create(count, list.list->is_tuple, frame);

    while (whole && whole->count < count)
        append(whole, list.list->items, list.list->count, frame);
    return value_of(whole);
}

struct ks_value ks_list_range(const struct ks_value *values, size_t count, struct ks_frame *frame)
{
    for (size_t i = 0; i < count; i++)
        if (!ks_value_is_integer(values[i]))
            return ks_fault(frame, "range() needs integers");

    __int128 start = count > 1 ? values[0].integer : 0, stop = values[count > 1].integer;
    __int128 step = count > 2 ? values[2].integer : 1;
    if (step == 0)
        return ks_fault(frame, "a range's step cannot be 0");

    __int128 length = (stop - start + step + (step < 0 ? 1 : -1)) / step;
    struct ks_value_list *list = create((size_t)CLAMP(length, 0, KS_EXPR_MAX_ITEMS), false, frame);
    for (; list && (__int128)list->count < length; start += step)
        list->items[list->count++] = ks_value_int((int64_t)start);
    return value_of(list);
}

static struct ks_value list_of(const struct ks_value *items, size_t count, struct ks_frame *frame)
{
    struct ks_value_list *list = create(count, false, frame);

    append(list, items, count, frame);
    return value_of(list);
}

struct ks_value ks_list_copy(const struct ks_value *values, size_t count, struct ks_frame *frame)
{
    if (values[0].kind != KS_VALUE_LIST)
        return ks_fault(frame, "list() needs a list, a tuple or a range");
    return list_of(values[0].list->items, values[0].list->count, frame);
}

struct ks_value ks_list_comprehend(const struct ks_term *term, struct ks_frame *frame)
{
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(struct ks_value));
    struct ks_term *variable = (struct ks_term *)term->operands[1];
    struct ks_value source = copy(ks_term_eval(term->operands[0], frame), frame);

    if (source.kind != KS_VALUE_LIST)
        return ks_fault(frame, "'for' needs a list, a tuple or a range");
    for (size_t i = 0; i < source.list->count && !frame->fault; i++) {
        variable->constant = source.list->items[i];

        struct ks_value part = ks_term_eval(term->operands[2], frame);
        for (size_t j = 0; !frame->fault && j < part.list->count; j++) {
            struct ks_value item = copy(part.list->items[j], frame);

            g_array_append_val(items, item);
        }
    }
    return list_of((const struct ks_value *)(const void *)items->data, items->len, frame);
}
