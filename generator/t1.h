/* t1.h - a T1 tuning problem, as Kernel Tuner and KTT read it, turned into a family document whose
 * nodes keep their places in the T1 file. docs/kernel-tuner.md has the rules.
 *
 * Errors are EINVAL and begin with "FILE:LINE: ". `doc` owns what is made. */
#ifndef KS_T1_H
#define KS_T1_H
#include "generator/campaign.h"
#include "util/doc.h"

bool ks_t1_is_problem(const struct ks_node *root);

/* What a user should know before a run is added to `notes`. */
const struct ks_node *ks_t1_family(struct ks_doc *doc, const struct ks_node *root, GPtrArray *notes,
                                   struct ks_error *err);

/* The same instances on every back end, with a stand-in for the kernel, which is not looked at. */
const struct ks_node *ks_t1_space(struct ks_doc *doc, const struct ks_node *root,
                                  struct ks_error *err);

/* Set the campaign's limits from the file's Budget. A fraction is one of `space`. */
int ks_t1_budget(const struct ks_node *root, const struct ks_space *space,
                 struct ks_campaign *campaign, struct ks_error *err);
#endif
