/* dispatch.h - which device gets which work, and how the tail is shared out. */
#ifndef KS_COORDINATOR_DISPATCH_H
#define KS_COORDINATOR_DISPATCH_H
#include "coordinator/state.h"

int ks_dispatch(struct ks_scheduler *scheduler, struct model *model, struct ks_error *err);
#endif
