/* lock.h - turns on a device, among all the processes of a host. */
#ifndef KS_LOCK_H
#define KS_LOCK_H
#include "util/error.h"

/* Returns a descriptor for the lock of the device at `address`, or -1. The files are in
 * $KSWEEP_LOCK_DIR, by default /tmp: not $TMPDIR, which batch systems set for each job. */
int ks_lock_open(const char *address, struct ks_error *err);

/* Wait for our turn. A holder that is stopped, or killed but slow to die, is passed over. */
int ks_lock_take(int lock, struct ks_error *err);
void ks_lock_give(int lock);
#endif
