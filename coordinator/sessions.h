/* sessions.h - the workers that are connected: their messages on the way to the scheduler, the
 * artifacts that they hand in, and the receipts that they are owed. */
#ifndef KS_SESSIONS_H
#define KS_SESSIONS_H
#include "coordinator/coordinator.h"
#include "proto/server.h"

struct ks_sessions;

/* The scheduler must have ks_sessions_send as its `send`. */
struct ks_sessions *ks_sessions_create(const struct ks_coordinator_options *options,
                                       struct ks_server *server, struct ks_scheduler *scheduler);
void ks_sessions_destroy(struct ks_sessions *sessions);
void ks_sessions_send(void *unused, void *session, enum ks_kind kind, const void *body);

int ks_sessions_take(struct ks_sessions *sessions, uint32_t peer, const struct ks_message *message,
                     double now_s, struct ks_error *err);

/* End the sessions that are silent, not counting `excused_s` in which nobody listened. */
int ks_sessions_expire(struct ks_sessions *sessions, double now_s, double excused_s,
                       struct ks_error *err);

/* All that was taken is on disk. */
void ks_sessions_note_commit(struct ks_sessions *sessions);

void ks_sessions_dismiss(struct ks_sessions *sessions, const struct ks_note *note);
#endif
