/* sweep.h - a family with a campaign's choices applied. */
#ifndef KS_SWEEP_H
#define KS_SWEEP_H
#include "generator/campaign.h"
#include "util/doc.h"

/* Set all of `sweep` but its place and shapes. `family` and `choices` are in normal form
 * (schema.h); `choices` and the list `shapes` may be NULL. `doc` owns what is made. */
int ks_sweep_make(struct ks_doc *doc, const struct ks_node *family, const struct ks_node *choices,
                  const struct ks_node *shapes, struct ks_sweep *sweep, struct ks_error *err);

/* A target on which to check a back end's section before the real one is known. */
struct ks_target ks_sweep_sample_target(enum ks_backend backend);
#endif
