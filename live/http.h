/* http.h - a server that only answers GET and HEAD, and only for this host. It runs on GLib's
 * default main context, and never blocks on a client. */
#ifndef KS_HTTP_H
#define KS_HTTP_H
#include "live/loopback.h"

struct ks_http;

struct ks_reply {
    unsigned status; /* 0 puts the request off until ks_http_wake */
    const char *type;
    char *text; /* for the server to g_free; or NULL, for the whole of `file` */
    int file;   /* which stays the caller's */
};

/* `has_waited` if the request was put off before. */
typedef struct ks_reply ks_http_answer(void *owner, const char *path, bool has_waited);

struct ks_http *ks_http_listen(const union ks_address *address, ks_http_answer *answer, void *owner,
                               struct ks_error *err);
void ks_http_destroy(struct ks_http *http);

/* With the port that it got. */
const char *ks_http_url(const struct ks_http *http);

void ks_http_wake(struct ks_http *http);

/* A reply of one line of plain text. */
struct ks_reply ks_http_plain(unsigned status, const char *line);
#endif
