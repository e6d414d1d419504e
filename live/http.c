#include "live/http.h"

#include <fcntl.h>
#include <glib.h>
#include <microhttpd.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_CONNECTIONS 64U
#define SILENCE_S 30U

struct ks_http {
    GSource source;
    struct MHD_Daemon *daemon;
    ks_http_answer *answer;
    void *owner;
    char *url;
    GSList *waiting; /* the connections that are put off */
};

struct ks_reply ks_http_plain(unsigned status, const char *line)
{
    return (struct ks_reply){status, "text/plain; charset=utf-8", g_strconcat(line, "\n", NULL)};
}

static struct MHD_Response *create_response(struct ks_reply reply)
{
    struct stat info;

    if (reply.text)
        return MHD_create_response_from_buffer_with_free_callback(strlen(reply.text), reply.text,
                                                                  g_free);
    int copy = fstat(reply.file, &info) < 0 ? -1 : fcntl(reply.file, F_DUPFD_CLOEXEC, 0);
    return copy < 0 ? NULL : MHD_create_response_from_fd64(info.st_size, copy);
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, struct ks_reply reply)
{
    const char *const headers[][2] = {
        {"Content-Type", reply.type},  {"Allow", "GET, HEAD"},
        {"Cache-Control", "no-store"}, {"X-Content-Type-Options", "nosniff"},
        {"X-Frame-Options", "DENY"},   {"Cross-Origin-Resource-Policy", "same-origin"},
    };
    struct MHD_Response *response = create_response(reply);

    if (!response)
        return MHD_NO;
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        MHD_add_response_header(response, headers[i][0], headers[i][1]);
    enum MHD_Result result = MHD_queue_response(connection, reply.status, response);

    MHD_destroy_response(response);
    return result;
}

/* A request's first call brings its headers alone. An answer then would close the connection. */
enum turn { ARRIVED, COMPLETE, PUT_OFF };

static enum MHD_Result on_request(void *data, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *body,
                                  size_t *body_size, void **turn)
{
    struct ks_http *http = data;
    const char *host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host");

    /* A web site can make its own name lead here (DNS rebinding), but the name still shows. */
    if (!host || !ks_loopback_is_named(host))
        return send_reply(connection, ks_http_plain(MHD_HTTP_FORBIDDEN,
                                                    "Ask for localhost, 127.0.0.1 or [::1]."));
    if (!g_str_equal(method, "GET") && !g_str_equal(method, "HEAD"))
        return send_reply(connection,
                          ks_http_plain(MHD_HTTP_METHOD_NOT_ALLOWED, "This server is read-only."));
    if (*body_size)
        return MHD_NO;
    if (GPOINTER_TO_INT(*turn) == ARRIVED) {
        *turn = GINT_TO_POINTER(COMPLETE);
        return MHD_YES;
    }
    struct ks_reply reply = http->answer(http->owner, path, GPOINTER_TO_INT(*turn) == PUT_OFF);

    if (reply.status)
        return send_reply(connection, reply);
    *turn = GINT_TO_POINTER(PUT_OFF);
    MHD_suspend_connection(connection);
    http->waiting = g_slist_prepend(http->waiting, connection);
    return MHD_YES;
}

static void resume(void *connection)
{
    MHD_resume_connection(connection);
}

void ks_http_wake(struct ks_http *http)
{
    g_slist_free_full(g_steal_pointer(&http->waiting), resume);
    g_source_set_ready_time(&http->source, 0);
}

static unsigned count_connections(const struct ks_http *http)
{
    return MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_CURRENT_CONNECTIONS)->num_connections;
}

/* One step for each connection, which sends at most a socket's buffer. */
static gboolean dispatch(GSource *source, GSourceFunc callback, void *data)
{
    struct ks_http *http = (struct ks_http *)source;
    bool was_full = count_connections(http) >= MOST_CONNECTIONS;
    MHD_UNSIGNED_LONG_LONG pause_ms;

    MHD_run(http->daemon);
    /* When it is full, the library stops listening until a run that begins with room. */
    if (was_full && count_connections(http) < MOST_CONNECTIONS)
        g_source_set_ready_time(source, 0);
    else if (MHD_get_timeout(http->daemon, &pause_ms) == MHD_YES)
        g_source_set_ready_time(source, g_get_monotonic_time() + 1000 * (gint64)pause_ms);
    else
        g_source_set_ready_time(source, -1);
    return G_SOURCE_CONTINUE;
}

/* Our own socket, since the library does not say why it cannot bind one. */
static int open_socket(union ks_address *address, struct ks_error *err)
{
    g_autofree char *url = ks_loopback_url(address);
    socklen_t size = sizeof *address;
    int fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, &address->any, size) == 0 && listen(fd, MOST_CONNECTIONS) == 0 &&
        getsockname(fd, &address->any, &size) == 0)
        return fd;
    ks_error_set_errno(err, "cannot listen at %s", url);
    if (fd >= 0)
        close(fd);
    return -1;
}

struct ks_http *ks_http_listen(const union ks_address *address, ks_http_answer *answer, void *owner,
                               struct ks_error *err)
{
    static GSourceFuncs functions = {.dispatch = dispatch};
    union ks_address bound = *address;
    int fd = open_socket(&bound, err);

    if (fd < 0)
        return NULL;
    struct ks_http *http = (struct ks_http *)g_source_new(&functions, sizeof *http);

    http->answer = answer;
    http->owner = owner;
    http->url = ks_loopback_url(&bound);
    http->daemon = MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL,
                                    on_request, http, MHD_OPTION_LISTEN_SOCKET, fd,
                                    MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS,
                                    MHD_OPTION_CONNECTION_TIMEOUT, SILENCE_S, MHD_OPTION_END);
    if (!http->daemon) {
        ks_error_set(err, EIO, "cannot start the server at %s", http->url);
        ks_http_destroy(http);
        return NULL;
    }
    g_source_add_unix_fd(&http->source,
                         MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd,
                         G_IO_IN);
    g_source_attach(&http->source, NULL);
    return http;
}

void ks_http_destroy(struct ks_http *http)
{
    if (!http)
        return;
    /* The library aborts if it is stopped with a connection suspended. */
    ks_http_wake(http);
    g_source_destroy(&http->source);
    MHD_stop_daemon(http->daemon);
    g_free(http->url);
    g_source_unref(&http->source);
}

const char *ks_http_url(const struct ks_http *http)
{
    return http->url;
}
