/* weighted_text.h - the text report's summary of one device model's shapes. */
#ifndef KS_WEIGHTED_TEXT_H
#define KS_WEIGHTED_TEXT_H
#include <stdio.h>

#include "report/weighted.h"

/* Lists the `top` costliest shapes, or all for 0, and every shape that has no winner or loses to
 * its baseline. */
void ks_weighted_write(const struct ks_weighted *sum, size_t top, FILE *out);
#endif
