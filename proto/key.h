/* key.h - the secret that a coordinator and its workers share. Both ends' CURVE key pairs are
 * derived from it, so each end knows the one public key to accept. */
#ifndef KS_PROTO_KEY_H
#define KS_PROTO_KEY_H
#include <stdint.h>

#include "util/error.h"

#define KS_KEY_BYTES 32

struct ks_key {
    uint8_t secret[KS_KEY_BYTES];
};

struct ks_key_pair {
    uint8_t public_key[KS_KEY_BYTES], secret_key[KS_KEY_BYTES];
};

enum ks_end { KS_END_COORDINATOR = 1, KS_END_WORKER };

struct ks_key ks_key_random(void);
struct ks_key_pair ks_key_derive(const struct ks_key *key, enum ks_end end);

/* Write a new key to a new file that only its owner can read. */
int ks_key_generate(const char *path, struct ks_error *err);

/* Refuses a file that other users can read or write. */
int ks_key_load(const char *path, struct ks_key *key, struct ks_error *err);
#endif
