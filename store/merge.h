/* merge.h - several stores read as one. docs/compare.md has the rules. */
#ifndef KS_MERGE_H
#define KS_MERGE_H
#include "store/store.h"

/* A snapshot with one campaign, made of the latest campaign of each of `folders`, which ends with
 * NULL. Of one folder it is ks_store_snapshot. No store is changed. */
struct ks_store *ks_store_merge(const char *const *folders, struct ks_error *err);

/* Which of an instance's results stands when stores disagree: the one with the higher number. */
int ks_status_precedence(int64_t status);

/* What an `ok` result is worth apart from its ranking, if that failed as a whole: it becomes
 * `skipped`, with the first line of the failure, which `texts` keeps. */
void ks_discount(struct ks_outcome *outcome, const struct ks_standing *standing,
                 GStringChunk *texts);
#endif
