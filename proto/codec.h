/* codec.h - C structs to MessagePack and back, from a table of their fields.
 *
 * A struct is an array of its fields in order. A message is [kind, struct], where the kind is an
 * index into a table of layouts. */
#ifndef KS_CODEC_H
#define KS_CODEC_H
#include <glib.h>
#include <stddef.h>

#include "record/record.h"
#include "util/error.h"

enum ks_field_type {
    KS_FIELD_INT,    /* int64_t */
    KS_FIELD_REAL,   /* double, finite */
    KS_FIELD_BOOL,   /* bool */
    KS_FIELD_TEXT,   /* const char *; NULL is sent as "", and invalid UTF-8 arrives mended */
    KS_FIELD_HASH,   /* const char *: "" or a valid hash (util/hash.h) */
    KS_FIELD_BYTES,  /* struct ks_bytes */
    KS_FIELD_STRUCT, /* a nested struct */
    KS_FIELD_LIST,   /* a pointer to structs, and a size_t count */
};

struct ks_field {
    const char *name;
    enum ks_field_type type;
    size_t offset;
    const struct ks_layout *layout; /* of a nested struct, or of a list's items */
    size_t count_offset;
};

struct ks_layout {
    const char *name;
    size_t size;
    const struct ks_field *fields;
    size_t field_count;
};

/* Define a layout for KS_THIS, which the caller defines as the struct's type:
 *
 *     #define KS_THIS struct point
 *     static KS_LAYOUT(point_layout, KS_FIELD(REAL, x), KS_FIELD(REAL, y));
 *     #undef KS_THIS
 */
#define KS_LAYOUT(variable, ...)                                                       \
    const struct ks_layout variable = {                                                \
        G_STRINGIFY(KS_THIS), sizeof(KS_THIS), (const struct ks_field[]){__VA_ARGS__}, \
        sizeof((const struct ks_field[]){__VA_ARGS__}) / sizeof(struct ks_field)}
/* clang-format off */
#define KS_FIELD(type, member) {#member, KS_FIELD_##type, offsetof(KS_THIS, member), NULL, 0}
#define KS_NESTED(member, layout) {#member, KS_FIELD_STRUCT, offsetof(KS_THIS, member), &(layout), 0}
#define KS_LIST(member, count, layout) \
    {#member, KS_FIELD_LIST, offsetof(KS_THIS, member), &(layout), offsetof(KS_THIS, count)}
/* clang-format on */

/* Layouts of int64_t (for lists of them) and of the records. */
extern const struct ks_layout ks_int_layout, ks_spec_layout, ks_model_layout, ks_pin_layout,
    ks_artifact_layout, ks_outcome_layout;

/* A decoded message, which owns all that its body points to. */
struct ks_message {
    int kind;
    void *body;
    struct msgpack_zone *memory;
};

GBytes *ks_encode(int kind, const struct ks_layout *layout, const void *body);

/* `layouts` is indexed by kind; a NULL entry is a kind that may not be received. Returns NULL with
 * EPROTO for anything but exactly one such message. Memory is bounded by a multiple of `size`. */
struct ks_message *ks_decode(const struct ks_layout *const *layouts, int kind_count,
                             const void *data, size_t size, struct ks_error *err);

/* A deep copy of `body`. */
struct ks_message *ks_message_copy(const struct ks_layout *layout, const void *body);

void ks_message_destroy(struct ks_message *message);
typedef struct ks_message ks_message;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_message, ks_message_destroy)
#endif
