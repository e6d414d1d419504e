/* twin.h - instances that differ only in parameters which reach neither their code nor their call.
 */
#ifndef KS_TWIN_H
#define KS_TWIN_H
#include "generator/problem.h"
#include "proto/message.h"
#include "util/hash.h"

/* Equal for two entries of one problem only if the device would do just the same for both. */
struct ks_hash ks_twin_key(const struct ks_problem *problem, const struct ks_entry *entry);
#endif
