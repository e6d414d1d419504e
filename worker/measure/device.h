/* device.h - a CPU or a GPU, as the runner uses it.
 *
 * Work is queued in order and is finished after `wait`. An error that the device cannot recover
 * from ends the process, which is what a runner is for; so most operations cannot fail. */
#ifndef KS_DEVICE_H
#define KS_DEVICE_H
#include "generator/problem.h"
#include "kernels/support/flip.h"
#include "kernels/support/task.h"
#include "proto/message.h"
#include "worker/measure/watch.h"

/* How many samples may be queued before a `wait`. */
#define KS_SAMPLE_SLOTS 16

struct ks_device;

struct ks_kernel {
    void *module, *functions[KS_MAX_LAUNCHES];         /* of a module */
    int static_shared_bytes[KS_MAX_LAUNCHES];          /* of each function */
    int (*call)(void *const *arguments, void *stream); /* of a library */
};

struct ks_range {
    char *start;
    size_t bytes;
};

struct ks_encoded_map {
    unsigned char bytes[KS_MAP_BYTES];
};

struct ks_device_ops {
    /* Take up the device of this index among those that the driver found. */
    void (*open)(struct ks_device *device, size_t index);
    /* Load the kernels that `queue_task` and `begin_sample` need. NULL if there are none. */
    void (*load_support)(struct ks_device *device, const void *image);
    /* NULL if the device has no modules. `symbols` is as in an artifact. */
    int (*load_module)(struct ks_device *device, const void *image, const char *symbols,
                       struct ks_kernel *kernel, struct ks_error *err);
    /* The memory of a module's variable; empty if it has none of that name. */
    struct ks_range (*find_symbol)(struct ks_device *device, const struct ks_kernel *kernel,
                                   const char *name);
    /* `data` is the start of the map's buffer. */
    int (*encode_map)(struct ks_device *device, const struct ks_argument *argument, char *data,
                      struct ks_encoded_map *encoded, struct ks_error *err);
    /* Fails if the device refuses the launch, and can go on. `late` is NULL, or for a launch with
     * overlap what to flip before it, and to flip back in the kernel that it may overlap. */
    int (*launch_module)(struct ks_device *device, const struct ks_kernel *kernel,
                         const struct ks_launch *launch, void **arguments,
                         const struct ks_flips *late, struct ks_error *err);

    /* Aligned to 256 bytes; NULL if there is no room. */
    char *(*allocate)(struct ks_device *device, size_t bytes);
    void (*release)(struct ks_device *device, struct ks_range range);
    /* The host's memory is free again on return. */
    void (*upload)(struct ks_device *device, void *to, const void *from, size_t bytes);
    void (*copy)(struct ks_device *device, void *to, const void *from, size_t bytes);
    void (*zero)(struct ks_device *device, void *to, size_t bytes);
    /* `tally`, which may be NULL, is filled by the next `wait`. */
    void (*queue_task)(struct ks_device *device, const struct ks_task *task,
                       struct ks_tally *tally);
    void (*wait)(struct ks_device *device);

    /* Time what is queued between these two, with the `cold` ranges out of every cache. */
    void (*begin_sample)(struct ks_device *device, int slot, const struct ks_range *cold,
                         size_t cold_count);
    void (*end_sample)(struct ks_device *device, int slot);
    double (*sample_us)(struct ks_device *device, int slot);
};

struct ks_device {
    const struct ks_device_ops *ops;
    struct ks_watch *watch;
    const struct ks_device_info *found; /* every device that the driver sees */
    size_t found_count;
    const struct ks_device_info *info; /* the one that was taken up */
    struct ks_range idle_scratch;      /* kept from one instance for the next */
    void *stream;                      /* for libraries */
    double sample_us;     /* a sample this long makes the timer's own cost negligible */
    int least_samples;    /* before an instance may be called a loser, unless they take long */
    double rest;          /* in the finals, the idle time after a sample as a multiple of its own */
    double least_limit_s; /* for one call, however fast the best is */
    size_t health_bytes;  /* of the known-good kernel's buffer */
};

/* Load the back end's driver and list its devices, without taking one up. ENODEV if the driver or
 * the devices are simply absent. A device lasts as long as its process. */
struct ks_device *ks_device_find(enum ks_backend backend, struct ks_watch *watch,
                                 struct ks_error *err);
struct ks_device *ks_cpu_find(void);
struct ks_device *ks_gpu_find(enum ks_backend backend, struct ks_error *err);

void ks_device_release_scratch(struct ks_device *device);

/* Leave the message for the worker, and end the process. */
_Noreturn void ks_device_fault(struct ks_device *device, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
#endif
