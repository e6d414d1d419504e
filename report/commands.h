/* commands.h - the commands that run each ranking's winner and fastest baseline alone. */
#ifndef KS_REPORT_COMMANDS_H
#define KS_REPORT_COMMANDS_H
#include <stdio.h>

#include "store/store.h"

/* Of the latest campaign. EINVAL if there is none to give. */
int ks_report_commands(struct ks_store *store, FILE *out, struct ks_error *err);
#endif
