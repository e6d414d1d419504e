/* What all libraries that ksweep exports have in common. */
#ifndef KSWEEP_EXPORTED_COMMON
#define KSWEEP_EXPORTED_COMMON
#include <stddef.h>
#include <stdint.h>

/* What the functions return. */
enum {
    KSWEEP_OK,
    KSWEEP_NO_KERNEL,    /* none suits the shape */
    KSWEEP_OTHER_DEVICE, /* the kernels were tuned for another */
    KSWEEP_BAD_ARGUMENT, /* a buffer or the workspace */
    KSWEEP_FAILED        /* the driver, the loader or the kernel's entry did */
};

/* Memory on the kernel's device, for one call at a time. Set it as {memory, bytes}, with the rest
 * zero, and set it anew if anything else has used the memory. */
struct ksweep_workspace {
    void *memory;
    size_t bytes;
    int dedicated;  /* a promise that it will only ever serve one function and shape */
    uint64_t state; /* the library's note of what the memory holds */
};
#endif
