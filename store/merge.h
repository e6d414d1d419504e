/* merge.h - several stores read as one. docs/compare.md has the rules. */
#ifndef KS_MERGE_H
#define KS_MERGE_H
#include "store/store.h"

/* A snapshot with one campaign, made of the latest campaign of each of `folders`, which ends with
 * NULL. Of one folder it is ks_store_snapshot. No store is changed. */
struct ks_store *ks_store_merge(const char *const *folders, struct ks_error *err);

/* Which of an instance's results stands when stores disagree: the one with the higher number. */
int ks_status_precedence(int64_t status);
#endif
