/* probe.h - choosing a compiler, by having each candidate build a trivial unit. */
#ifndef KS_PROBE_H
#define KS_PROBE_H
#include "proto/codec.h"
#include "worker/compile/toolchain.h"

/* The body is a struct ks_toolchain. Returns NULL if the run was stopped, or else with KS_REFUSED
 * and a log that tells the user what is missing. */
struct ks_message *ks_probe(const struct ks_project *project, struct ks_run *run);
#endif
