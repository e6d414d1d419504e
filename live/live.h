/* live.h - a running campaign over HTTP: its page, its progress and its metrics. docs/live.md has
 * the paths. It runs on GLib's default main context, and does nothing until it is asked. */
#ifndef KS_LIVE_H
#define KS_LIVE_H
#include "coordinator/scheduler.h"
#include "live/loopback.h"

struct ks_live;

/* `folder` is the store's, and `campaign` the file's path. Both must outlive the result. */
struct ks_live *ks_live_create(const union ks_address *address, const char *folder,
                               const char *campaign, struct ks_error *err);
void ks_live_destroy(struct ks_live *live);

const char *ks_live_url(const struct ks_live *live);

/* Call before the main context runs. The scheduler must last until ks_live_end. */
void ks_live_follow(struct ks_live *live, const struct ks_scheduler *scheduler);

/* The campaign has ended or stopped, and the store has all its results. */
void ks_live_end(struct ks_live *live);

/* After that: whether an open page has yet to fetch them. It is so for some seconds at most. */
bool ks_live_is_awaited(const struct ks_live *live);
#endif
