#include "live/loopback.h"

#include <arpa/inet.h>
#include <glib.h>

static bool parse_host(const char *host, in_port_t port, union ks_address *address)
{
    if (g_str_equal(host, "[::1]")) {
        address->v6 = (struct sockaddr_in6){AF_INET6, htons(port), .sin6_addr = in6addr_loopback};
        return true;
    }
    address->v4 = (struct sockaddr_in){AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    return g_ascii_strcasecmp(host, "localhost") == 0 ||
           (inet_pton(AF_INET, host, &address->v4.sin_addr) == 1 &&
            ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET);
}

int ks_loopback_parse(const char *text, union ks_address *address, struct ks_error *err)
{
    const char *colon = strrchr(text, ':');
    g_autofree char *host = colon ? g_strndup(text, colon - text) : g_strdup("localhost");
    guint64 port;

    if (!g_ascii_string_to_unsigned(colon ? colon + 1 : text, 10, 0, G_MAXUINT16, &port, NULL))
        return ks_fail(err, EINVAL, "'%s' is not PORT or HOST:PORT, as in 127.0.0.1:8080", text);
    if (!parse_host(host, (in_port_t)port, address))
        return ks_fail(err, EINVAL,
                       "'%s' is not localhost, 127.x.x.x or [::1]; the page has no login, so reach "
                       "it from another host through a tunnel, such as ssh -L",
                       host);
    return 0;
}

bool ks_loopback_is_named(const char *host)
{
    union ks_address address;

    return parse_host(host, 0, &address) ||
           (strchr(host, ':') && ks_loopback_parse(host, &address, NULL) == 0);
}

char *ks_loopback_url(const union ks_address *address)
{
    char host[INET_ADDRSTRLEN];

    if (address->any.sa_family == AF_INET6)
        return g_strdup_printf("http://[::1]:%d/", ntohs(address->v6.sin6_port));
    return g_strdup_printf("http://%s:%d/",
                           inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof host),
                           ntohs(address->v4.sin_port));
}
