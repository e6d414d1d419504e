#include "util/hash.h"

#include <glib.h>
#include <string.h>

#define DIGEST_BYTES (KS_HASH_LENGTH / 2)

void ks_hasher_init(struct ks_hasher *hasher)
{
    /* Picks the vectorised BLAKE2b; later calls do nothing. */
    if (sodium_init() < 0)
        g_error("libsodium cannot start");
    crypto_generichash_init(&hasher->state, NULL, 0, DIGEST_BYTES);
}

void ks_hasher_add(struct ks_hasher *hasher, const void *data, size_t size)
{
    guint64 length = GUINT64_TO_LE(size);

    crypto_generichash_update(&hasher->state, (const unsigned char *)&length, sizeof length);
    if (size)
        crypto_generichash_update(&hasher->state, data, size);
}

void ks_hasher_add_text(struct ks_hasher *hasher, const char *text)
{
    ks_hasher_add(hasher, text, text ? strlen(text) : 0);
}

struct ks_hash ks_hasher_finish(struct ks_hasher *hasher)
{
    unsigned char digest[DIGEST_BYTES];
    struct ks_hash hash;

    crypto_generichash_final(&hasher->state, digest, sizeof digest);
    sodium_bin2hex(hash.hex, sizeof hash.hex, digest, sizeof digest);
    return hash;
}

struct ks_hash ks_hash_of(const void *data, size_t size)
{
    struct ks_hasher hasher;

    ks_hasher_init(&hasher);
    ks_hasher_add(&hasher, data, size);
    return ks_hasher_finish(&hasher);
}

struct ks_hash ks_hash_random(void)
{
    unsigned char noise[DIGEST_BYTES];

    randombytes_buf(noise, sizeof noise);
    return ks_hash_of(noise, sizeof noise);
}

bool ks_hash_is_valid(const char *text)
{
    return strspn(text, "0123456789abcdef") == KS_HASH_LENGTH && !text[KS_HASH_LENGTH];
}
