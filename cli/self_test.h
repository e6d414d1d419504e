/* self_test.h - a short campaign whose results are known, to prove a device end to end. */
#ifndef KS_SELF_TEST_H
#define KS_SELF_TEST_H

/* Those of `run`, as typed; or NULL. */
struct ks_self_test_flags {
    const char *device, *jobs, *timeout;
};

/* Run it, and print its report and what that proves. Returns the exit status. */
int ks_self_test(const struct ks_self_test_flags *flags);
#endif
