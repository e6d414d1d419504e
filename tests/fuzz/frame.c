/* A libFuzzer target. Whatever the frame decoder accepts must arrive unchanged when it is sent on.
 */
#include "proto/frame.h"

#include "tests/proto/sample.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ks_error err = {0};
    g_autoptr(ks_message) message = ks_frame_decode(data, size, &err);

    if (!message) {
        g_assert(err.code == EPROTO || err.code == EPROTONOSUPPORT);
        return 0;
    }
    g_autoptr(GBytes) frame = ks_frame_encode(message->kind, message->body);
    g_autoptr(ks_message) again =
        ks_frame_decode(g_bytes_get_data(frame, NULL), g_bytes_get_size(frame), &err);
    g_assert(again && again->kind == message->kind);
    g_assert(!sample_difference(ks_layouts[message->kind], message->body, again->body));
    return 0;
}
