#include "proto/unpack.h"

#include <stdint.h>

/* What follows each of the markers 0xc0 to 0xdf: a big-endian length of `width` bytes, which
 * counts bytes or (times `items`) objects, and then `fixed` bytes. */
static const struct marker {
    uint8_t width, items, fixed;
} markers[32] = {
    [0x04] = {1, 0, 0},  [0x05] = {2, 0, 0}, [0x06] = {4, 0, 0}, [0x07] = {1, 0, 1},
    [0x08] = {2, 0, 1},  [0x09] = {4, 0, 1}, [0x0a] = {0, 0, 4}, [0x0b] = {0, 0, 8},
    [0x0c] = {0, 0, 1},  [0x0d] = {0, 0, 2}, [0x0e] = {0, 0, 4}, [0x0f] = {0, 0, 8},
    [0x10] = {0, 0, 1},  [0x11] = {0, 0, 2}, [0x12] = {0, 0, 4}, [0x13] = {0, 0, 8},
    [0x14] = {0, 0, 2},  [0x15] = {0, 0, 3}, [0x16] = {0, 0, 5}, [0x17] = {0, 0, 9},
    [0x18] = {0, 0, 17}, [0x19] = {1, 0, 0}, [0x1a] = {2, 0, 0}, [0x1b] = {4, 0, 0},
    [0x1c] = {2, 1, 0},  [0x1d] = {4, 1, 0}, [0x1e] = {2, 2, 0}, [0x1f] = {4, 2, 0},
};

static bool holds_what_it_claims(const uint8_t *data, uint64_t size)
{
    uint64_t at = 0;

    for (uint64_t owed = 1, seen = 0; owed; owed--, seen++) {
        if (at > size || owed > size - at || seen + owed > KS_MAX_OBJECTS)
            return false;
        uint8_t first = data[at++];
        if (first >= 0x80 && first < 0xa0) {
            owed += (uint64_t)(first & 0xf) * (first < 0x90 ? 2 : 1);
        } else if (first >= 0xa0 && first < 0xc0) {
            at += first & 0x1f;
        } else if (first >= 0xc0 && first < 0xe0) {
            struct marker marker = markers[first - 0xc0];
            uint64_t length = 0;

            if (marker.width > size - at)
                return false;
            for (int i = 0; i < marker.width; i++)
                length = length << 8 | data[at++];
            owed += length * marker.items;
            at += marker.fixed + (marker.items ? 0 : length);
        }
    }
    return at == size;
}

bool ks_unpack(const void *data, size_t size, msgpack_zone *zone, msgpack_object *object)
{
    return holds_what_it_claims(data, size) &&
           msgpack_unpack(data, size, NULL, zone, object) == MSGPACK_UNPACK_SUCCESS;
}
