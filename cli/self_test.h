/* self_test.h - a short campaign whose results are known, to prove a device end to end. */
#ifndef KS_SELF_TEST_H
#define KS_SELF_TEST_H

/* Run it as `run` does with these two flags, either of which may be NULL, and print its report and
 * what that proves. Returns the exit status. */
int ks_self_test(const char *device, const char *jobs);
#endif
