/* buffer.h - an argument's memory on the device, between two guard zones. */
#ifndef KS_BUFFER_H
#define KS_BUFFER_H
#include "worker/measure/device.h"
#include "worker/measure/verdict.h"

#define KS_GUARD_BYTES ((size_t)64 << 10)

/* Bytes that must not change, with their checksum as sealed and as last read. */
struct ks_seal {
    struct ks_range range;
    struct ks_tally sealed, read;
};

struct ks_buffer {
    const struct ks_argument *argument;
    char *data;
    size_t bytes;
    struct ks_seal before, after, content; /* `content` only for an input */
};

/* The argument's bytes, rounded up to keep the next thing aligned; and those with its guards. */
size_t ks_buffer_pitch(const struct ks_argument *argument);
size_t ks_buffer_span(const struct ks_argument *argument);

/* Lay the buffer out in `memory`, which has its span. */
void ks_buffer_place(struct ks_buffer *buffer, const struct ks_argument *argument, char *memory);

/* A task over all of the buffer, or over its elements alone, leaving out the gaps between them. */
struct ks_task ks_buffer_task(const struct ks_buffer *buffer, enum ks_operation operation,
                              bool with_gaps);

/* Queue the filling of the buffer and its guards, and seal them. The same seed gives the same
 * bytes. `position` is the argument's. Fails only on a formula that cannot be evaluated. */
int ks_buffer_fill(struct ks_buffer *buffer, struct ks_device *device,
                   const struct ks_problem *problem, size_t position, uint64_t seed,
                   struct ks_error *err);

/* Write the values that a formula or a file gives it. */
int ks_buffer_upload(const struct ks_buffer *buffer, struct ks_device *device,
                     const struct ks_problem *problem, size_t position, enum ks_given which,
                     struct ks_error *err);

/* Queue what makes an output's unwritten elements show. `expected` may be NULL. */
void ks_buffer_poison(const struct ks_buffer *buffer, struct ks_device *device,
                      const void *expected);

/* Queue the reading of the seals; after the device's `wait`, judge them. */
void ks_buffer_read_seals(struct ks_buffer *buffer, struct ks_device *device);
int ks_buffer_judge_seals(const struct ks_buffer *buffer, struct ks_verdict *verdict);

void ks_seal_set(struct ks_seal *seal, struct ks_device *device, char *start, size_t bytes);
void ks_seal_read(struct ks_seal *seal, struct ks_device *device);
bool ks_seal_is_broken(const struct ks_seal *seal);
#endif
