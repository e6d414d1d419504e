/* loopback.h - addresses that only this host can reach. No name is ever looked up. */
#ifndef KS_LOOPBACK_H
#define KS_LOOPBACK_H
#include <netinet/in.h>
#include <stdbool.h>

#include "util/error.h"

union ks_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

/* "PORT" or "HOST:PORT", where HOST is localhost, 127.x.x.x or [::1]. EINVAL for all else. */
int ks_loopback_parse(const char *text, union ks_address *address, struct ks_error *err);

/* Whether a Host header names such a host, with any port or none, since a tunnel changes that. */
bool ks_loopback_is_named(const char *host);

/* "http://HOST:PORT/", for g_free. */
char *ks_loopback_url(const union ks_address *address);
#endif
