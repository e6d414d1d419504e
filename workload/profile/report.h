/* report.h - a profile for a program or for a person. Both texts are for g_free. */
#ifndef KS_PROFILE_REPORT_H
#define KS_PROFILE_REPORT_H
#include "workload/profile/profile.h"

/* AutoKernel's profile_report.json, with the keys that docs/profiles.md adds. */
char *ks_profile_json(const struct ks_profile *profile);

/* A table of the first `rows` hotspots and the summary, safe to show on a terminal. */
char *ks_profile_text(const struct ks_profile *profile, size_t rows);
#endif
