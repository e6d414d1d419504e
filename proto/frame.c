#include "proto/frame.h"

GBytes *ks_frame_encode(enum ks_kind kind, const void *body)
{
    const guint8 version = KS_PROTOCOL_VERSION; /* below 128, a number is its own MessagePack */
    GByteArray *frame = g_bytes_unref_to_array(ks_encode(kind, ks_layouts[kind], body));

    return g_byte_array_free_to_bytes(g_byte_array_prepend(frame, &version, 1));
}

struct ks_message *ks_frame_decode(const void *data, size_t size, struct ks_error *err)
{
    const guint8 *bytes = data;

    if (size && bytes[0] == KS_PROTOCOL_VERSION)
        return ks_decode(ks_layouts, KS_KIND_COUNT, bytes + 1, size - 1, err);
    if (size && bytes[0] < 128)
        ks_error_set(err, EPROTONOSUPPORT,
                     "it speaks protocol version %d and this ksweep speaks %d; use the same "
                     "release on all nodes",
                     bytes[0], KS_PROTOCOL_VERSION);
    else
        ks_error_set(err, EPROTO, "malformed message (no protocol version)");
    return NULL;
}
