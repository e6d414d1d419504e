/* readers.h - a reader for each format. They fill a profile through tally.h. */
#ifndef KS_PROFILE_READERS_H
#define KS_PROFILE_READERS_H
#include "util/stream.h"
#include "workload/profile/profile.h"

/* A PyTorch trace. Returns 1; 0 for sound JSON that has no list of events; or -1. */
int ks_read_trace(struct ks_profile *profile, struct ks_stream *stream, struct ks_error *err);

/* AutoKernel's profile_report.json, or ours. */
int ks_read_report(struct ks_profile *profile, const char *path, struct ks_error *err);

/* A CSV of rocprofv3, rocprof or Nsight Systems. */
int ks_read_kernel_table(struct ks_profile *profile, const char *path, struct ks_error *err);
#endif
