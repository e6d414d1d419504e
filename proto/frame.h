/* frame.h - a message on the wire: two MessagePack objects, the protocol's version and the message.
 */
#ifndef KS_FRAME_H
#define KS_FRAME_H
#include "proto/message.h"

GBytes *ks_frame_encode(enum ks_kind kind, const void *body);

/* Fails with EPROTONOSUPPORT for another version, and with EPROTO for anything else. */
struct ks_message *ks_frame_decode(const void *data, size_t size, struct ks_error *err);
#endif
