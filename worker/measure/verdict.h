/* verdict.h - why an instance, or the reference, failed. */
#ifndef KS_WORKER_MEASURE_VERDICT_H
#define KS_WORKER_MEASURE_VERDICT_H
#include <glib.h>

#include "record/record.h"

struct ks_verdict {
    enum ks_status status;
    char cause[512], detail[512]; /* as in struct ks_outcome */
    double error;
};

/* Set the status and the cause. Gives -1. */
#define ks_verdict_fail(verdict, failure, ...) \
    ((verdict)->status = (failure),            \
     g_snprintf((verdict)->cause, sizeof(verdict)->cause, __VA_ARGS__), -1)

#define ks_verdict_explain(verdict, ...) \
    g_snprintf((verdict)->detail, sizeof(verdict)->detail, __VA_ARGS__)
#endif
