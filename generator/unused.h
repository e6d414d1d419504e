/* unused.h - parameters that nothing mentions, which are most often misspelt. */
#ifndef KS_UNUSED_H
#define KS_UNUSED_H
#include "generator/campaign.h"
#include "generator/family.h"
#include "util/doc.h"

/* Add a text that `doc` owns to `notes` for each parameter with several values whose name is in
 * none of the sweep's files and expressions. `families` has one for each back end, or NULL. */
void ks_note_unused(struct ks_doc *doc, const struct ks_sweep *sweep,
                    struct ks_family *const families[KS_BACKEND_COUNT], GPtrArray *notes);
#endif
