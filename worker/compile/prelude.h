/* prelude.h - the header that a family's instances share: its hash, and its precompiled form. */
#ifndef KS_PRELUDE_H
#define KS_PRELUDE_H
#include "util/hash.h"
#include "worker/compile/toolchain.h"

/* Hash all that the compiler reads in the prelude, macros too. Returns false with the reason in
 * `run`. */
bool ks_prelude_hash(const struct ks_toolchain *toolchain, const struct ks_project *project,
                     struct ks_hash *hash, struct ks_run *run);

/* The toolchain's flags with those that load the precompiled prelude, for g_free. It comes from the
 * cache. If it is not there and `may_make`, the first process of the plan to ask makes it, and the
 * others do not wait. NULL if there is none that the compiler accepts. */
char *ks_prelude_flags(const struct ks_toolchain *toolchain, const struct ks_project *project,
                       bool may_make);
#endif
