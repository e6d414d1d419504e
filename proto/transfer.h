/* transfer.h - blobs (util/blobs.h) between peers: asked for piece by piece, compressed, and kept
 * only if the whole has the hash that names it. */
#ifndef KS_TRANSFER_H
#define KS_TRANSFER_H
#include "proto/message.h"

/* The way to one peer. */
struct ks_sender {
    void (*send)(void *context, enum ks_kind kind, const void *body);
    void *context;
};

/* Send the piece that is wanted, or word that there is no such blob. On a complaint, remove the
 * blob if it is damaged. */
void ks_transfer_answer(struct ks_sender peer, const struct ks_want *want);

/* The blobs that are coming from one peer. A few are under way at once, a piece at a time. */
struct ks_downloads;

struct ks_downloads *ks_downloads_create(struct ks_sender peer);
void ks_downloads_destroy(struct ks_downloads *downloads);

/* Does nothing for a blob that is already coming. */
void ks_downloads_add(struct ks_downloads *downloads, const char *blob);

enum ks_download_state {
    KS_DOWNLOAD_FAILED = -1, /* our own disk: see the error */
    KS_DOWNLOAD_GOES_ON,
    KS_DOWNLOAD_DONE,
    KS_DOWNLOAD_LOST /* the peer does not have it whole, and has been told so */
};

enum ks_download_state ks_downloads_take(struct ks_downloads *downloads,
                                         const struct ks_chunk *chunk, struct ks_error *err);
#endif
