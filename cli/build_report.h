/* build_report.h - what `build` prints on standard output. docs/compilers.md has the JSON. */
#ifndef KS_BUILD_REPORT_H
#define KS_BUILD_REPORT_H
#include "coordinator/scheduler.h"
#include "worker/compile/build_plan.h"

void ks_build_print_text(const struct ks_build_plan *plan, const struct ks_target *target);
void ks_build_print_json(const GArray *plans, const struct ks_target *target,
                         const struct ks_progress *progress);
#endif
