/* driver.h - CUDA's driver API and HIP's module API as one table, loaded at run time. */
#ifndef KS_DRIVER_H
#define KS_DRIVER_H
#include "generator/target.h"
#include "kernels/dispatch/launchers.h"
#include "proto/message.h"

/* What differs, beside the functions' names. */
struct ks_dialect {
    const char *name; /* "CUDA" or "HIP" */
    /* The numbers of a device's attributes, and of a function's. */
    int units, l2_bytes, clock_khz, memory_clock_khz, memory_bus_bits, shared_bytes;
    int static_shared_bytes;
    unsigned event_flags; /* for an event that is only timed */
    unsigned host_flags;  /* for host memory that a running kernel sees change */
};

/* Handles and device addresses are pointers. A function that one API lacks is NULL there. */
struct ks_driver {
    const struct ks_dialect *dialect;
    int (*init)(unsigned flags);
    int (*version)(int *version);
    int (*error_string)(int code, const char **text);
    int (*take_last_error)(void); /* HIP */
    int (*device_count)(int *count);
    int (*device_get)(int *device, int ordinal);
    int (*device_name)(char *name, int size, int device);
    int (*device_attribute)(int *value, int attribute, int device);
    int (*device_memory)(size_t *bytes, int device);
    int (*device_uuid)(unsigned char *uuid, int device);    /* CUDA */
    int (*device_bus)(char *address, int size, int device); /* HIP */
    int (*device_properties)(void *properties, int device); /* HIP */
    int (*device_set)(int device);                          /* HIP */
    int (*context_retain)(void **context, int device);      /* CUDA */
    int (*context_set)(void *context);                      /* CUDA */
    int (*synchronize)(void);
    int (*allocate)(void **memory, size_t bytes);
    int (*release)(void *memory);
    int (*allocate_host)(void **memory, size_t bytes, unsigned flags);
    int (*host_address)(void **address, void *memory, unsigned flags);
    int (*upload)(void *to, const void *from, size_t bytes, void *stream);
    int (*copy)(void *to, const void *from, size_t bytes, void *stream);
    int (*set_bytes)(void *to, unsigned char value, size_t bytes, void *stream);
    int (*module_load)(void **module, const void *image);
    int (*module_function)(void **function, void *module, const char *name);
    int (*module_global)(void **address, size_t *bytes, void *module, const char *name);
    int (*function_get)(int *value, int attribute, void *function);
    int (*function_set)(void *function, int attribute, int value); /* CUDA */
    struct ks_launchers launchers;
    int (*stream_create)(void **stream, unsigned flags);
    int (*event_create)(void **event, unsigned flags);
    int (*event_record)(void *event, void *stream);
    int (*event_elapsed)(float *ms, void *start, void *stop);
};

/* Load and start the runtime. ENODEV if it is not installed or has no device. */
int ks_driver_load(enum ks_backend backend, struct ks_driver *driver, struct ks_error *err);

/* "CUDA error 700 (an illegal memory access was encountered)", interned. */
const char *ks_driver_error(const struct ks_driver *driver, int code);

struct ks_gpu_facts {
    int handle;
    int64_t shared_bytes; /* the most for one block; 0 if unknown */
    int64_t cache_bytes;  /* of all levels that a flush must pass through */
};

/* The strings in `info` are interned. */
int ks_driver_describe(const struct ks_driver *driver, int ordinal, struct ks_device_info *info,
                       struct ks_gpu_facts *facts, struct ks_error *err);
#endif
