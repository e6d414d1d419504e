/* driver.h - what this library needs of CUDA's driver API or of HIP's module API. It is loaded at
 * run time, so that no toolkit is needed to build. */
#ifndef KS_DISPATCH_DRIVER_H
#define KS_DISPATCH_DRIVER_H
#include "device.h"
#include "launchers.h"

/* What one API lacks is NULL there. */
extern struct driver {
    int (*error_text)(int code, const char **text);
    int (*name)(char *name, int size, int device);
    int (*attribute)(int *value, int attribute, int device);
    int (*zero)(void *to, unsigned char byte, size_t bytes, void *stream);
    int (*upload)(void *to, const void *from, size_t bytes, void *stream);
    int (*copy)(void *to, const void *from, size_t bytes, void *stream);
    int (*finish)(void *stream);
    int (*is_capturing)(void *stream, int *status);
    int (*load)(void **module, const void *image);
    int (*function)(void **function, void *module, const char *name);
    int (*variable)(void **address, size_t *bytes, void *module, const char *name);
    struct ks_launchers launchers;
    int (*start)(unsigned flags);
    int (*current_device)(int *device);
    int (*properties)(void *properties, int device);
    int (*context_id)(void *context, unsigned long long *id);
    int (*primary_context)(void **context, int device);
    int (*set_context)(void *context);
    int (*function_get)(int *value, int attribute, void *function);
    int (*function_set)(void *function, int attribute, int value);
} driver;

/* KSWEEP_OK for the code 0. `doing` can follow "cannot". */
int driver_check(int code, const char *doing);

/* What tells the thread's current context or device from all others. Call this before the rest. */
int driver_current(unsigned long long *key);

struct description {
    char name[256], arch[256];
    int units, shared_bytes;
};

/* Of the current device. */
int driver_describe(struct description *found);

/* Let a function be launched with all the shared memory, and with clusters, that a device has. */
int driver_allow(void *function, const struct description *description);
#endif
