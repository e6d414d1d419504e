/* fixture.h - small profiles, written in tests with ' for each ". */
#ifndef KS_TEST_PROFILE_FIXTURE_H
#define KS_TEST_PROFILE_FIXTURE_H
#include "tests/support/program.h"
#include "workload/profile/profile.h"

#define EVENT(category, name, thread, start, duration, args)                           \
    "{'ph': 'X', 'cat': '" category "', 'name': '" name "', 'pid': 1, 'tid': " #thread \
    ", 'ts': " #start ", 'dur': " #duration ", 'args': {" args "}},\n"
#define OPERATOR(name, id, args) EVENT("cpu_op", name, 1, 0, 1, "'External id': " #id ", " args)
#define KERNEL(name, id, duration) EVENT("kernel", name, 7, 0, duration, "'External id': " #id)
#define TRACE(events)                                                                            \
    "{'traceEvents': [\n" events "{}],\n'deviceProperties': [{'name': 'NVIDIA H100 80GB HBM3', " \
    "'totalGlobalMem': 80000000000}]}"

/* The arguments of a bf16 product as a linear layer has them. */
#define PRODUCT(m, n, k)                                                                         \
    "'Input Dims': [[" #m ", " #k "], [" #k ", " #n "]], 'Input Strides': [[" #k ", 1], [1, " #k \
    "]], 'Input type': ['c10::BFloat16', 'c10::BFloat16']"

/* The path of a new file named "profile". */
const char *fixture_file(const char *text);

/* Fails if the file is refused. */
struct ks_profile *fixture_read(const char *path);

/* The error's text. Fails if the file is read. It lasts until exit. */
const char *fixture_refusal(const char *path);

/* "CLASS NAME SHAPE: TIME ns, CALLS calls", without the parts that are unknown. */
const char *fixture_describe(const struct ks_profile *profile, size_t rank);
#endif
