/* launch.h - a call's launches and tensor maps, put in a driver's terms. */
#ifndef KS_MEASURE_LAUNCH_H
#define KS_MEASURE_LAUNCH_H
#include "generator/problem.h"
#include "worker/measure/driver.h"

/* These return the driver's code. */
int ks_driver_launch(const struct ks_driver *driver, void *function, const struct ks_launch *launch,
                     void *stream, void **arguments);
/* `data` is the start of the map's buffer. */
int ks_driver_encode_map(const struct ks_driver *driver, const struct ks_argument *argument,
                         char *data, void *encoded);
#endif
