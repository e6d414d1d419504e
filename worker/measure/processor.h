/* processor.h - the host's processor: its name, one core's peak rates, and its caches. */
#ifndef KS_PROCESSOR_H
#define KS_PROCESSOR_H
#include <stddef.h>
#include <stdint.h>

/* An interned string. */
const char *ks_processor_name(void);

/* Measured, per second, in a few milliseconds each: fp32 multiply-adds on vectors of this width,
 * and a copy from and to memory. */
double ks_processor_flops(int64_t vector_bytes);
double ks_processor_bandwidth(void);

/* Put these bytes out of every level of cache. */
void ks_processor_evict(const char *start, size_t bytes);
#endif
