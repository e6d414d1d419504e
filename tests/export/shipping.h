/* shipping.h - sweeping, exporting and building as a user would. */
#ifndef KS_TEST_SHIPPING_H
#define KS_TEST_SHIPPING_H
#include "tests/support/program.h"

#define FAMILIES KS_TEST_ROOT "/tests/export/families/"
#define STAND_IN KS_TEST_BUILD "/tests/hip/libamdhip64-stand-in.so"
#define DISPATCH (KS_TEST_ROOT "/kernels/dispatch")

#ifdef __SANITIZE_ADDRESS__
#define CHECKING_FLAGS "-fsanitize=address,undefined -fno-sanitize-recover=all"
#else
#define CHECKING_FLAGS ""
#endif

/* Give programs this many of the HIP stand-in's GPUs. */
void use_stand_in(int gpus);

/* Returns the store's folder. */
const char *sweep(const char *file, const char *device, int status);

/* Change a store, as if it came from another machine. */
void alter(const char *store, const char *sql);

/* Run make in an export's folder, with one more argument, and with warnings as errors. */
struct test_program *make_library(const char *folder, const char *argument);

/* Build families/NAME with the library and these flags, and return the program's path. */
const char *build_caller(const char *folder, const char *name, const char *flags);

const char *read_text(const char *folder, const char *name);
#endif
