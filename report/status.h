/* status.h - how far a store's latest campaign is, in a line for each device model. */
#ifndef KS_REPORT_STATUS_H
#define KS_REPORT_STATUS_H
#include <stdio.h>

#include "store/store.h"

int ks_report_status(struct ks_store *store, FILE *out, struct ks_error *err);
#endif
