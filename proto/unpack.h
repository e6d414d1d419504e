/* unpack.h - MessagePack from a source that is not trusted. */
#ifndef KS_UNPACK_H
#define KS_UNPACK_H
#include <msgpack.h>
#include <stdbool.h>

/* Unpack exactly one object. Its strings point into `data`, and the rest into `zone`. Unlike
 * msgpack_unpack alone, this never allocates for items that `data` only claims to hold. */
bool ks_unpack(const void *data, size_t size, msgpack_zone *zone, msgpack_object *object);
#endif
