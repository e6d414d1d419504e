/* health.h - a known-good kernel, to tell a bad device from a bad instance. */
#ifndef KS_HEALTH_H
#define KS_HEALTH_H
#include "worker/measure/device.h"

/* Fill a buffer and read it back, on the device and on the host. Fails if they disagree.
 * `time_us` is the device's least time for it, or 0 if there was no room for the buffer. */
int ks_health_check(struct ks_device *device, double *time_us, struct ks_error *err);
#endif
