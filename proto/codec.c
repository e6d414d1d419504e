#include "proto/codec.h"

#include <math.h>
#include <string.h>

#include "proto/unpack.h"
#include "util/hash.h"

#define ZONE_CHUNK_BYTES 1024
#define AT(type, base, offset) (*(type *)(void *)((char *)(base) + (offset)))

static int append(void *bytes, const char *data, size_t size)
{
    g_byte_array_append(bytes, (const guint8 *)data, (guint)size);
    return 0;
}

static void pack_struct(msgpack_packer *packer, const struct ks_layout *layout, const void *body);

static void pack_field(msgpack_packer *packer, const struct ks_field *field, const void *body)
{
    switch (field->type) {
    case KS_FIELD_INT:
        msgpack_pack_int64(packer, AT(int64_t, body, field->offset));
        break;
    case KS_FIELD_REAL: {
        double value = AT(double, body, field->offset);

        if (value == 0 || !isfinite(value))
            msgpack_pack_int(packer, 0);
        else
            msgpack_pack_double(packer, value);
        break;
    }
    case KS_FIELD_BOOL:
        (AT(bool, body, field->offset) ? msgpack_pack_true : msgpack_pack_false)(packer);
        break;
    case KS_FIELD_TEXT:
    case KS_FIELD_HASH: {
        const char *text = AT(const char *, body, field->offset);

        msgpack_pack_str_with_body(packer, text, text ? strlen(text) : 0);
        break;
    }
    case KS_FIELD_BYTES: {
        struct ks_bytes bytes = AT(struct ks_bytes, body, field->offset);

        msgpack_pack_bin_with_body(packer, bytes.data, bytes.size);
        break;
    }
    case KS_FIELD_STRUCT:
        pack_struct(packer, field->layout, (const char *)body + field->offset);
        break;
    case KS_FIELD_LIST: {
        const char *items = AT(const char *, body, field->offset);
        size_t count = AT(size_t, body, field->count_offset);

        msgpack_pack_array(packer, count);
        for (size_t i = 0; i < count; i++)
            pack_struct(packer, field->layout, items + i * field->layout->size);
        break;
    }
    }
}

static void pack_struct(msgpack_packer *packer, const struct ks_layout *layout, const void *body)
{
    msgpack_pack_array(packer, layout->field_count);
    for (size_t i = 0; i < layout->field_count; i++)
        pack_field(packer, &layout->fields[i], body);
}

GBytes *ks_encode(int kind, const struct ks_layout *layout, const void *body)
{
    GByteArray *bytes = g_byte_array_sized_new(256);
    msgpack_packer packer;

    msgpack_packer_init(&packer, bytes, append);
    msgpack_pack_array(&packer, 2);
    msgpack_pack_int(&packer, kind);
    pack_struct(&packer, layout, body);
    return g_byte_array_free_to_bytes(bytes);
}

static void *allocate(msgpack_zone *zone, size_t size)
{
    void *memory = msgpack_zone_malloc(zone, size + sizeof(int64_t) - size % sizeof(int64_t));

    if (!memory)
        g_error("out of memory");
    return memory;
}

static char *keep(msgpack_zone *zone, const char *data, size_t size)
{
    char *copy = allocate(zone, size + 1);

    if (size)
        memcpy(copy, data, size);
    copy[size] = '\0';
    return copy;
}

static const char *keep_text(msgpack_zone *zone, msgpack_object_str text)
{
    if (!text.size)
        return "";
    if (g_utf8_validate_len(text.ptr, text.size, NULL))
        return keep(zone, text.ptr, text.size);
    g_autofree char *mended = g_utf8_make_valid(text.ptr, text.size);
    return keep(zone, mended, strlen(mended));
}

static bool is_integer(const msgpack_object *object)
{
    return object->type == MSGPACK_OBJECT_NEGATIVE_INTEGER ||
           (object->type == MSGPACK_OBJECT_POSITIVE_INTEGER && object->via.u64 <= INT64_MAX);
}

static bool is_array(const msgpack_object *object, size_t size)
{
    return object->type == MSGPACK_OBJECT_ARRAY && object->via.array.size == size;
}

static bool unpack_struct(msgpack_zone *zone, const struct ks_layout *layout,
                          const msgpack_object *object, void *body);

static bool unpack_list(msgpack_zone *zone, const struct ks_field *field,
                        const msgpack_object *object, void *body)
{
    if (object->type != MSGPACK_OBJECT_ARRAY)
        return false;
    msgpack_object_array list = object->via.array;
    /* First, so that a long list of one-byte items cannot buy a struct for each. */
    for (size_t i = 0; i < list.size; i++)
        if (!is_array(&list.ptr[i], field->layout->field_count))
            return false;
    char *items = allocate(zone, list.size * field->layout->size);
    AT(char *, body, field->offset) = items;
    AT(size_t, body, field->count_offset) = list.size;
    for (size_t i = 0; i < list.size; i++)
        if (!unpack_struct(zone, field->layout, &list.ptr[i], items + i * field->layout->size))
            return false;
    return true;
}

static bool unpack_field(msgpack_zone *zone, const struct ks_field *field,
                         const msgpack_object *object, void *body)
{
    switch (field->type) {
    case KS_FIELD_INT:
        if (is_integer(object))
            AT(int64_t, body, field->offset) = object->via.i64;
        return is_integer(object);
    case KS_FIELD_REAL:
        if (!is_integer(object) && object->type != MSGPACK_OBJECT_FLOAT64)
            return false;
        AT(double, body, field->offset) =
            is_integer(object) ? (double)object->via.i64 : object->via.f64;
        return isfinite(AT(double, body, field->offset));
    case KS_FIELD_BOOL:
        if (object->type != MSGPACK_OBJECT_BOOLEAN)
            return false;
        AT(bool, body, field->offset) = object->via.boolean;
        return true;
    case KS_FIELD_TEXT:
    case KS_FIELD_HASH: {
        if (object->type != MSGPACK_OBJECT_STR)
            return false;
        const char *text = keep_text(zone, object->via.str);
        AT(const char *, body, field->offset) = text;
        return field->type == KS_FIELD_TEXT || !*text || ks_hash_is_valid(text);
    }
    case KS_FIELD_BYTES:
        if (object->type != MSGPACK_OBJECT_BIN)
            return false;
        AT(struct ks_bytes, body, field->offset) = (struct ks_bytes){
            keep(zone, object->via.bin.ptr, object->via.bin.size), object->via.bin.size};
        return true;
    case KS_FIELD_STRUCT:
        return unpack_struct(zone, field->layout, object, (char *)body + field->offset);
    case KS_FIELD_LIST:
        return unpack_list(zone, field, object, body);
    }
    return false;
}

static bool unpack_struct(msgpack_zone *zone, const struct ks_layout *layout,
                          const msgpack_object *object, void *body)
{
    if (!is_array(object, layout->field_count))
        return false;
    memset(body, 0, layout->size);
    for (size_t i = 0; i < layout->field_count; i++)
        if (!unpack_field(zone, &layout->fields[i], &object->via.array.ptr[i], body))
            return false;
    return true;
}

struct ks_message *ks_decode(const struct ks_layout *const *layouts, int kind_count,
                             const void *data, size_t size, struct ks_error *err)
{
    g_autoptr(ks_message) message = g_new0(struct ks_message, 1);
    const struct ks_layout *layout = NULL;
    msgpack_zone parsed;
    msgpack_object root;
    bool valid = false;

    message->memory = msgpack_zone_new(ZONE_CHUNK_BYTES);
    if (!message->memory || !msgpack_zone_init(&parsed, MSGPACK_ZONE_CHUNK_SIZE))
        g_error("out of memory");
    if (ks_unpack(data, size, &parsed, &root) && is_array(&root, 2)) {
        const msgpack_object *kind = &root.via.array.ptr[0];

        if (is_integer(kind) && kind->via.u64 < (uint64_t)kind_count) {
            message->kind = (int)kind->via.u64;
            layout = layouts[message->kind];
        }
    }
    if (layout) {
        message->body = allocate(message->memory, layout->size);
        valid = unpack_struct(message->memory, layout, &root.via.array.ptr[1], message->body);
    }
    msgpack_zone_destroy(&parsed);
    if (valid)
        return g_steal_pointer(&message);
    ks_error_set(err, EPROTO, "malformed message (%s)", layout ? layout->name : "unknown kind");
    return NULL;
}

struct ks_message *ks_message_copy(const struct ks_layout *layout, const void *body)
{
    g_autoptr(GBytes) bytes = ks_encode(0, layout, body);
    struct ks_message *copy =
        ks_decode(&layout, 1, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), NULL);

    g_assert(copy);
    return copy;
}

void ks_message_destroy(struct ks_message *message)
{
    if (!message)
        return;
    msgpack_zone_free(message->memory);
    g_free(message);
}
