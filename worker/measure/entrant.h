/* entrant.h - an instance, a baseline or the reference, made ready to be called on a rig. */
#ifndef KS_ENTRANT_H
#define KS_ENTRANT_H
#include "worker/measure/rig.h"
#include "worker/measure/sampling.h"

struct ks_entrant {
    struct ks_rig *rig;
    int64_t instance;
    enum ks_phase phase; /* what a crash in it is */
    struct ks_kernel kernel;
    struct ks_call call;
    double limit_s; /* for one call */
    struct ks_range memory;
    struct ks_buffer scratch[KS_MAX_ARGUMENTS];          /* by the positions of its own arguments */
    const struct ks_operand *operands[KS_MAX_ARGUMENTS]; /* likewise: the rig's, or NULL */
    char *symbols[KS_MAX_ARGUMENTS];               /* likewise: where each is copied to, or NULL */
    struct ks_encoded_map *maps[KS_MAX_ARGUMENTS]; /* likewise: one for each copy of the rig's */
    struct ks_samples samples;
};

/* Give it its arguments and scratch. ENOMEM if the device has no room. */
struct ks_entrant *ks_entrant_create(struct ks_rig *rig, int64_t instance, enum ks_phase phase,
                                     const struct ks_kernel *kernel, double limit_s,
                                     struct ks_error *err);
void ks_entrant_destroy(struct ks_entrant *entrant);

/* Queue the return of its scratch to how it began. */
int ks_entrant_fill_scratch(struct ks_entrant *entrant, struct ks_error *err);

/* From now on, a crash or a hang is this instance's. */
void ks_blame(struct ks_watch *watch, enum ks_phase phase, int64_t instance);

/* Call it once on the guarded buffers, and wait. After the reference, an output that has expected
 * values holds those. With `is_pressed`, each launch that has overlap follows a kernel which puts
 * the buffers right only at its end. */
int ks_entrant_call(struct ks_entrant *entrant, bool is_pressed, struct ks_verdict *verdict);

/* Take `count` samples, of `calls` calls each. */
int ks_entrant_sample(struct ks_entrant *entrant, int count, int calls, struct ks_verdict *verdict);

/* How many calls of this length a sample on its rig should have. */
int ks_entrant_calls_per_sample(const struct ks_entrant *entrant, double call_us);
#endif
