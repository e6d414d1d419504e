/* replay.h - `run --replay`: a search that looks times up in a recording, and runs nothing. */
#ifndef KS_REPLAY_H
#define KS_REPLAY_H
#include "cli/lead.h"

/* Search the recording at `path`, `jobs` instances at a time, with the lead's flags. Writes a store
 * and prints its report. Returns the exit status. */
int ks_replay(struct ks_lead *lead, const char *path, int64_t jobs);
#endif
