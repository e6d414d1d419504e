/* sweeping.h - small families, and `ksweep run` on them. */
#ifndef KS_TEST_SWEEPING_H
#define KS_TEST_SWEEPING_H
#include "tests/support/program.h"

#define FAMILY_FILE(file) (KS_TEST_ROOT "/tests/cli/families/" file)

/* The arguments of the design's own example: y[n] out, x[n] in, and n. */
#define SCALE_ARGUMENTS                                  \
    "arguments:\n"                                       \
    "  - {name: y, type: fp32, shape: [n], role: out}\n" \
    "  - {name: x, type: fp32, shape: [n], role: in}\n"  \
    "  - {name: n, type: i32, value: n}\n"

#define SCALE_REFERENCE                                 \
    "void reference(float *y, const float *x, int n)\n" \
    "{ for (int i = 0; i < n; i++) y[i] = x[i] + x[i]; }\n"

struct sweep {
    const char *folder, *file, *out;
};

/* A folder with kernel.c and family.yaml. The family starts with the line for its source and the
 * line for its entry, `kernel`; `family` is the rest, from line 3. */
struct sweep sweep_write(const char *source, const char *family);
void sweep_rewrite(struct sweep sweep, const char *source, const char *family);

/* The device for the families in that folder: $KSWEEP_TEST_DEVICE, by default the CPU. */
const char *sweep_device(void);

/* Start `ksweep run` on the CPU, with any further arguments. */
#define sweep_start(sweep, ...) \
    test_start(KSWEEP, "run", (sweep).file, "--out", (sweep).out, "--device", "cpu", ##__VA_ARGS__)

/* Run it, see that it exits with `status`, and return the first ranking. */
const cJSON *sweep_run(struct sweep sweep, int status);

/* The statuses of the results whose parameter `name` is 0, 1, 2 and so on, joined by spaces. */
const char *sweep_statuses(const cJSON *ranking, const char *name);
#endif
