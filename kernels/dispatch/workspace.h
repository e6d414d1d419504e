/* workspace.h - a call's scratch, laid out in the caller's workspace. */
#ifndef KS_DISPATCH_WORKSPACE_H
#define KS_DISPATCH_WORKSPACE_H
#include "choice.h"

size_t workspace_need(const struct call *call);

/* Set the scratch buffers' addresses, and fill those that must be. The workspace is large enough,
 * and may be NULL if nothing is needed. */
int workspace_prepare(struct choice *choice, struct ksweep_workspace *workspace, void **addresses,
                      void *stream);
#endif
