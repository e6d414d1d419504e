/* inquiry.h - one question to a coordinator, waited for. */
#ifndef KS_INQUIRY_H
#define KS_INQUIRY_H
#include "proto/key.h"

/* Its status as text, for g_free. `place` is as for ks_client_locate. Runs GLib's default main
 * context. Fails as a client's `on_trouble` does, or with ETIMEDOUT. */
char *ks_inquire_status(const char *place, const struct ks_key *key, struct ks_error *err);
#endif
