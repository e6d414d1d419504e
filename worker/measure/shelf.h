/* shelf.h - what a runner keeps from one lease to the next: families, kernels and rigs. */
#ifndef KS_SHELF_H
#define KS_SHELF_H
#include "worker/measure/rig.h"

struct ks_shelf;

/* Like its device, it lasts as long as the process. */
struct ks_shelf *ks_shelf_create(struct ks_device *device);

int ks_shelf_add_plan(struct ks_shelf *shelf, const struct ks_plan_notice *plan,
                      struct ks_error *err);

/* NULL for a plan that was not added. */
const struct ks_family *ks_shelf_family(const struct ks_shelf *shelf, int64_t plan);

/* Load the artifact, unless that was done before. ENOENT if its blob is missing or damaged. */
int ks_shelf_kernel(struct ks_shelf *shelf, const struct ks_artifact *artifact, bool is_library,
                    struct ks_kernel *kernel, struct ks_error *err);

/* The rig for the lease's ranking and reference, as it was left or else new. The least recently
 * used others make room for it. It lasts until the next call. */
struct ks_rig *ks_shelf_rig(struct ks_shelf *shelf, const struct ks_measure_lease *lease,
                            struct ks_error *err);

/* Free all rigs but the one last asked for. Returns whether there were any. */
bool ks_shelf_make_room(struct ks_shelf *shelf);

/* Free the rig last asked for. */
void ks_shelf_drop_rig(struct ks_shelf *shelf);

/* Kernels are never unloaded, since that is unsafe for a library that started threads. So past a
 * point the process should make way for a new one. */
bool ks_shelf_is_full(const struct ks_shelf *shelf);
#endif
