/* rig.h - one shape set up on a device: its inputs, the answer to expect, and spare copies of the
 * operands for timing. It serves one instance after another. */
#ifndef KS_RIG_H
#define KS_RIG_H
#include "worker/measure/buffer.h"
#include "worker/measure/tolerance.h"

#define KS_MAX_COPIES 16

struct ks_operand {
    struct ks_buffer buffer; /* its data is NULL for scratch, and for what is no buffer */
    struct ks_range memory;  /* of the buffer with its guards */
    struct ks_range spare;   /* holds the copies, then `expected`, then `initial` */
    struct ks_seal expected, initial;
    struct ks_tolerance tolerance;
};

struct ks_rig {
    struct ks_device *device;
    struct ks_problem *problem;
    struct ks_call call; /* the reference's */
    struct ks_operand operands[KS_MAX_ARGUMENTS];
    bool warm_cache;
    int copies; /* of each operand, counting the guarded one */
    size_t bytes;
    uint64_t seed;
    bool has_answer; /* whether `expected` is right for the inputs as they are */
    bool by_agreement;
    GHashTable *timed; /* outcomes that were `ok` against this answer, by what ran (twin.h) */
};

/* Allocate, but fill nothing yet. ENOMEM if the device has no room. */
struct ks_rig *ks_rig_create(struct ks_device *device, const struct ks_family *family,
                             const char *shape, struct ks_error *err);
void ks_rig_destroy(struct ks_rig *rig);

/* Draw the inputs. With the seed of last time this mends them, and the answer still holds. */
int ks_rig_fill(struct ks_rig *rig, uint64_t seed, struct ks_error *err);

bool ks_operand_is_output(const struct ks_operand *operand);

/* Copy 0 is the guarded buffer. */
char *ks_operand_copy(const struct ks_operand *operand, int copy);

/* Queue the return of the first `copies` copies of each `inout` operand to their first values. */
void ks_rig_restore(struct ks_rig *rig, int copies);
#endif
