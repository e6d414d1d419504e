/* unpack.h - MessagePack from a source that is not trusted. */
#ifndef KS_UNPACK_H
#define KS_UNPACK_H
#include <msgpack.h>
#include <stdbool.h>

/* An object can be one byte long, and takes 24 when unpacked. */
#define KS_MAX_OBJECTS (1 << 20)

/* Unpack exactly one object, made of at most KS_MAX_OBJECTS. Its strings point into `data`, and
 * the rest into `zone`. Unlike msgpack_unpack alone, this never allocates for items that `data`
 * only claims to hold. */
bool ks_unpack(const void *data, size_t size, msgpack_zone *zone, msgpack_object *object);
#endif
