/* watch.h - memory that a runner shares with its worker, so that the worker knows whom to blame
 * when the runner dies and when to stop waiting for it. */
#ifndef KS_WATCH_H
#define KS_WATCH_H
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "util/clock.h"

enum ks_phase {
    KS_PHASE_OWN,    /* only our own code has run since the last check */
    KS_PHASE_HEALTH, /* the known-good kernel */
    KS_PHASE_REFERENCE,
    KS_PHASE_INSTANCE
};

struct ks_watch {
    int phase; /* enum ks_phase */
    int64_t instance;
    _Atomic double deadline_s;          /* by ks_now_s; 0 while the runner may wait for ever */
    double allowed_s;                   /* the span that the deadline was set from */
    int64_t first_instance;             /* that this process ran; -1 before any */
    bool ran_others;                    /* whether it has run any other since */
    _Atomic bool cut_short;             /* set by the worker: end the lease after this instance */
    bool worn_out;                      /* it should be replaced before the next lease */
    char fault[256];                    /* the device's own words, if the runner ends on an error */
    void (*on_fault)(const char *text); /* where there is no worker to read them; or NULL */
};

/* The time allowed for our own work: filling and checking buffers, or starting a device. */
#define KS_OWN_WORK_S 300.0

static inline void ks_watch_allow(struct ks_watch *watch, double span_s)
{
    watch->allowed_s = span_s;
    watch->deadline_s = span_s > 0 ? ks_now_s() + span_s : 0;
}
#endif
