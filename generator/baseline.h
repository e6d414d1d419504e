/* baseline.h - what a family's winners are compared with. Each baseline is a small family of its
 * own, made from the section that lists it. */
#ifndef KS_BASELINE_H
#define KS_BASELINE_H
#include "generator/family_private.h"

/* `node` is an item of the section's `baselines`. The result must not outlive `family`. */
struct ks_family *ks_baseline_compile(const struct ks_family *family, const struct ks_node *node,
                                      struct ks_error *err);

/* Leave each section the baselines that are switched on and suit its back end, which one at least
 * must. `originals` are the sections' families before a campaign's choices, or NULL. */
int ks_baselines_settle(struct ks_doc *doc, struct ks_node *const sections[KS_BACKEND_COUNT],
                        struct ks_family *const originals[KS_BACKEND_COUNT], struct ks_error *err);
#endif
