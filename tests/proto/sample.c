#include "tests/proto/sample.h"

#include <math.h>
#include <string.h>

#include "util/hash.h"

#define AT(type, base, offset) (*(type *)(void *)((char *)(base) + (offset)))

static void *allocate(GPtrArray *memory, size_t size)
{
    void *block = g_malloc0(size + 1);

    g_ptr_array_add(memory, block);
    return block;
}

/* Of every width, as MessagePack has a form for each. */
static int64_t any_integer(GRand *random)
{
    uint64_t bits = (uint64_t)g_rand_int(random) << 32;

    return (int64_t)(bits | g_rand_int(random)) >> g_rand_int_range(random, 0, 64);
}

static char *any_text(GRand *random, GPtrArray *memory, const char *letters, size_t length)
{
    char *text = allocate(memory, length);

    for (size_t i = 0; i < length; i++)
        text[i] = letters[g_rand_int_range(random, 0, (gint32)strlen(letters))];
    return text;
}

static void fill(const struct ks_layout *layout, void *body, GRand *random, GPtrArray *memory)
{
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct ks_field *field = &layout->fields[i];
        size_t length = g_rand_int(random) % (g_rand_boolean(random) ? 300 : 4), count = length % 4;
        void *at = (char *)body + field->offset;

        switch (field->type) {
        case KS_FIELD_INT:
            *(int64_t *)at = any_integer(random);
            break;
        case KS_FIELD_REAL:
            *(double *)at = ldexp((double)any_integer(random), (int)length - 150);
            break;
        case KS_FIELD_BOOL:
            *(bool *)at = g_rand_boolean(random);
            break;
        case KS_FIELD_TEXT:
            *(char **)at = any_text(random, memory, "ab/. \n\"\\", length);
            break;
        case KS_FIELD_HASH:
            *(char **)at = any_text(random, memory, "0123456789abcdef", count ? KS_HASH_LENGTH : 0);
            break;
        case KS_FIELD_BYTES:
            *(struct ks_bytes *)at = (struct ks_bytes){
                any_text(random, memory, "\x01\xc1\xff", length), length + count % 2};
            break;
        case KS_FIELD_STRUCT:
            fill(field->layout, at, random, memory);
            break;
        case KS_FIELD_LIST:
            *(char **)at = allocate(memory, count * field->layout->size);
            AT(size_t, body, field->count_offset) = count;
            for (size_t item = 0; item < count; item++)
                fill(field->layout, *(char **)at + item * field->layout->size, random, memory);
            break;
        }
    }
}

void *sample_create(const struct ks_layout *layout, GRand *random, GPtrArray *memory)
{
    void *body = allocate(memory, layout->size);

    fill(layout, body, random, memory);
    return body;
}

static bool lists_are_equal(const struct ks_field *field, const void *a, const void *b)
{
    size_t count = AT(size_t, a, field->count_offset), size = field->layout->size;
    bool equal = count == AT(size_t, b, field->count_offset);

    for (size_t i = 0; equal && i < count; i++)
        equal = !sample_difference(field->layout, AT(char *, a, field->offset) + i * size,
                                   AT(char *, b, field->offset) + i * size);
    return equal;
}

static bool fields_are_equal(const struct ks_field *field, const void *a, const void *b)
{
    const void *left = (const char *)a + field->offset, *right = (const char *)b + field->offset;

    switch (field->type) {
    case KS_FIELD_INT:
        return *(const int64_t *)left == *(const int64_t *)right;
    case KS_FIELD_REAL:
        return *(const double *)left == *(const double *)right;
    case KS_FIELD_BOOL:
        return *(const bool *)left == *(const bool *)right;
    case KS_FIELD_TEXT:
    case KS_FIELD_HASH:
        return g_str_equal(*(char *const *)left, *(char *const *)right);
    case KS_FIELD_BYTES: {
        const struct ks_bytes *these = left, *those = right;

        return these->size == those->size && memcmp(these->data, those->data, these->size) == 0;
    }
    case KS_FIELD_STRUCT:
        return !sample_difference(field->layout, left, right);
    case KS_FIELD_LIST:
        return lists_are_equal(field, a, b);
    }
    return false;
}

const char *sample_difference(const struct ks_layout *layout, const void *a, const void *b)
{
    for (size_t i = 0; i < layout->field_count; i++)
        if (!fields_are_equal(&layout->fields[i], a, b))
            return layout->fields[i].name;
    return NULL;
}
