/* metrics.h - a campaign's progress and fleet, in Prometheus's text format. */
#ifndef KS_METRICS_H
#define KS_METRICS_H
#include "coordinator/scheduler.h"

#define KS_METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* `fleet` is of struct ks_fleet_part. The result is for g_free. */
char *ks_metrics_text(const char *campaign, const struct ks_progress *progress,
                      const GArray *fleet);
#endif
