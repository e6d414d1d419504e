/* choice.h - from a device and a shape to the kernels that may serve it, the best first. */
#ifndef KS_DISPATCH_CHOICE_H
#define KS_DISPATCH_CHOICE_H
#include "device.h"

struct choice {
    const struct routine *routine;
    const value *dims;
    struct device *device;
    const struct table *table;
    uint64_t hash; /* of the table and the shape */
    int tries;
    bool is_swept;
    double *distances;            /* of each variant not yet tried, once there has been a search */
    const char *nearest, *reason; /* the first kernel that was passed over, and why */
    struct call call;
};

/* The routine's table for the current device. */
int table_find(const struct routine *routine, struct device **device, const struct table **table);

/* Clear it afterwards, even on failure. */
int choice_begin(struct choice *choice, const struct routine *routine, const value *dims);
void choice_clear(struct choice *choice);

/* Plan the call of the next kernel that allows the shape. `reason` says why the one before will not
 * do. Fails with KSWEEP_NO_KERNEL when there are no more. */
int choice_next(struct choice *choice, const char *reason);

/* Have this thread try the present kernel first for this shape. */
void choice_remember(const struct choice *choice);

static inline uint64_t mixed(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}
#endif
