/* host.h - how much of this machine the process may use, in a container or a batch job too. */
#ifndef KS_HOST_H
#define KS_HOST_H
#include <stdint.h>

/* The CPUs in the affinity mask, or fewer under a control group's quota. */
int ks_host_cores(void);

/* Physical memory, or less under a control group's limit. */
int64_t ks_host_memory_bytes(void);

/* Raise the soft limit on open descriptors to the hard one. */
void ks_host_raise_file_limit(void);
#endif
