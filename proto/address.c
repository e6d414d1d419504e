#include "proto/address.h"

#include <glib.h>
#include <string.h>

int ks_address_port(const char *address)
{
    static const char form[] =
        "^tcp://([a-zA-Z0-9_.*-]+|\\[[a-zA-Z0-9:.%-]+\\]):([0-9]{1,5}|\\*)\\z";

    if (!g_regex_match_simple(form, address, G_REGEX_RAW, 0))
        return -1;
    gint64 port = g_ascii_strtoll(strrchr(address, ':') + 1, NULL, 10);
    return port <= G_MAXUINT16 ? (int)port : -1;
}
