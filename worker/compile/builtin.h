/* builtin.h - the header that hiprtc has built in, precompiled. Reading it is 65 ms of every
 * compile, which for a small kernel is two fifths. */
#ifndef KS_BUILTIN_H
#define KS_BUILTIN_H
#include "worker/compile/toolchain.h"

/* The toolchain's flags with those that load it, for g_free. NULL for any other compiler, and while
 * the plan's folder has none that works. If `may_make`, the first process to ask makes it, and the
 * others do not wait for that. */
char *ks_builtin_flags(const struct ks_toolchain *toolchain, const struct ks_project *project,
                       bool may_make);
#endif
