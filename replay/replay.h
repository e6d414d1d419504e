/* replay.h - a search that looks times up in a recording, and runs nothing. */
#ifndef KS_REPLAY_H
#define KS_REPLAY_H
#include "replay/recording.h"

struct ks_replay_options {
    const char *path; /* of the recording, for reports */
    const char *out;  /* the store's folder */
    int64_t jobs;     /* instances that are chosen at a time */
    int64_t budget;   /* 0 for all */
    int64_t seed;
    const GArray *earlier; /* from ks_recording_rankings, or NULL */
    void (*say)(const char *text);
};

/* Search, and write what was tried as a new campaign. Returns the store, still open. */
struct ks_store *ks_replay(const struct ks_recording *recording,
                           const struct ks_replay_options *options, struct ks_error *err);
#endif
