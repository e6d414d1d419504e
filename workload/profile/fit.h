/* fit.h - whether a sweep can do a shape. */
#ifndef KS_PROFILE_FIT_H
#define KS_PROFILE_FIT_H
#include "generator/campaign.h"

/* Those of `backends` (as in struct ks_sweep) on which some instance takes the shape, given as
 * JSON, within `memory_bytes`, which is 0 for no limit. If one does not, `err` says why. */
unsigned ks_fit_backends(const struct ks_sweep *sweep, unsigned backends, const char *shape,
                         int64_t memory_bytes, struct ks_error *err);
#endif
