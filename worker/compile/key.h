/* key.h - the name under which a unit is cached. Units with one key have the same code. */
#ifndef KS_WORKER_COMPILE_KEY_H
#define KS_WORKER_COMPILE_KEY_H
#include "util/hash.h"
#include "worker/compile/toolchain.h"

/* Returns false, with the reason in `run`, only if the preprocessor was stopped. */
bool ks_unit_key(const struct ks_toolchain *toolchain, const struct ks_project *project,
                 const char *text, struct ks_hash *key, struct ks_run *run);

/* The key of a text that reads no file but the project's prelude, so that no preprocessor need run.
 */
struct ks_hash ks_key_after_prelude(const struct ks_toolchain *toolchain,
                                    const struct ks_project *project, const char *text);
#endif
