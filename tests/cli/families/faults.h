/* What the CPU and GPU versions of each fault have in common. */
#include "fault_names.h"

#if fault == DOES_NOT_COMPILE
#error "this instance does not compile"
#endif

#define PASSES (fault == SLOWEST ? 64 : fault == SLOWER ? 8 : 1)
#define FIRST (fault == UNDERRUNS ? -1 : 0)
#define END(n) \
    (fault == WRITES_NOTHING ? 0 : fault == MISSES_LAST ? (n)-1 : fault == OVERRUNS ? (n) + 1 : (n))
