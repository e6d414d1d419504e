/* hash.h - content names: 160 bits of BLAKE2b, in hexadecimal. */
#ifndef KS_HASH_H
#define KS_HASH_H
#include <sodium.h>
#include <stdbool.h>
#include <stddef.h>

#define KS_HASH_LENGTH 40

struct ks_hash {
    char hex[KS_HASH_LENGTH + 1];
};

struct ks_hasher {
    crypto_generichash_state state;
};

void ks_hasher_init(struct ks_hasher *hasher);
/* Each piece is hashed with its length, so "ab","c" differs from "a","bc". */
void ks_hasher_add(struct ks_hasher *hasher, const void *data, size_t size);
void ks_hasher_add_text(struct ks_hasher *hasher, const char *text);
struct ks_hash ks_hasher_finish(struct ks_hasher *hasher);

struct ks_hash ks_hash_of(const void *data, size_t size);
struct ks_hash ks_hash_random(void);

/* Whether `text` has a hash's form, and so is safe as a file name. */
bool ks_hash_is_valid(const char *text);
#endif
