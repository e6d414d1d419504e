/* self_test.h - whether the campaign of kernels/self-test ended as it must on a sound device. */
#ifndef KS_REPORT_SELF_TEST_H
#define KS_REPORT_SELF_TEST_H
#include <stdio.h>

#include "util/error.h"

/* Write a line for each check of the store in `folder`. Returns how many failed, which is 1 if
 * there was nothing to check; or -1. */
int ks_self_test_judge(const char *folder, FILE *out, struct ks_error *err);
#endif
