/* prelude.h - the header that a family's instances share: its hash, and its precompiled form. */
#ifndef KS_PRELUDE_H
#define KS_PRELUDE_H
#include "util/hash.h"
#include "worker/compile/toolchain.h"

/* With its sources inside it, clang's file outlives the scratch folder that they were in. */
#define KS_CLANG_SELF_CONTAINED "-Xclang -fmodules-embed-all-files -Xclang -fno-pch-timestamp"

/* Hash all that the compiler reads in the prelude, macros too, and precompile it unless the cache
 * has that. Returns false, with the reason in `run`, if the prelude does not compile. */
bool ks_prelude_prepare(const struct ks_toolchain *toolchain, const struct ks_project *project,
                        struct ks_hash *hash, struct ks_run *run);

/* The toolchain's flags with those that load the precompiled prelude, for g_free. NULL if the cache
 * has none that the compiler accepts. */
char *ks_prelude_flags(const struct ks_toolchain *toolchain, const struct ks_project *project);
#endif
