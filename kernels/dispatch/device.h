/* device.h - the CPU (cpu.c) or the calling thread's current GPU (gpu.c).
 *
 * Functions return KSWEEP_OK, or else a status after a call of `fail`. */
#ifndef KS_DISPATCH_DEVICE_H
#define KS_DISPATCH_DEVICE_H
#include "tables.h"

/* Keep the text for last_failure, and return `status`. */
int fail(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* It lasts as long as the process. Its `units` are 0 where they do not count. */
struct device {
    struct model model;
};

int device_find(struct device **device);
bool device_runs(const struct device *device, const char *arch);

/* These are queued on the stream. The host's memory is free again when they return. */
int device_zero(void *memory, size_t bytes, void *stream);
int device_upload(void *memory, const void *from, size_t bytes, void *stream);
bool device_is_capturing(void *stream);

/* Cheap after the first time. */
int device_load_module(struct device *device, int code);

/* `addresses` has each buffer's, by its position. `values` is for the entry, and has NULL for a
 * tensor map. */
int device_launch(struct device *device, const struct call *call, void *const *addresses,
                  void **values, void *stream);

/* From library.c, for a code that is a shared object. Cheap after the first time. */
int library_load(int code, library_entry **entry);
#endif
