/* owner.h - the one process that may write a store, whether or not file locks reach all hosts. */
#ifndef KS_OWNER_H
#define KS_OWNER_H
#include "util/error.h"

#define KS_OWNER_FILE "owner"

struct ks_owner;

/* Lock `database`, making it empty if need be, and put our name in FOLDER/owner. Where the lock
 * cannot show that the owner named there has gone, this first watches its heartbeat for as long as
 * that owner asked. Fails with EBUSY, naming an owner that is alive. */
struct ks_owner *ks_owner_claim(const char *folder, const char *database, struct ks_error *err);

/* Accepts NULL. A successor's file is left alone. */
void ks_owner_release(struct ks_owner *owner);

/* Fails with EBUSY if the store is no longer ours. */
int ks_owner_check(struct ks_owner *owner, struct ks_error *err);

/* As ks_owner_check, and then show any watcher that we are alive. */
int ks_owner_beat(struct ks_owner *owner, struct ks_error *err);
#endif
