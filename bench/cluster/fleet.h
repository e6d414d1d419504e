/* fleet.h - simulated workers, each with its own CURVE connection, working in real time. */
#ifndef KS_BENCH_FLEET_H
#define KS_BENCH_FLEET_H
#include <stdbool.h>

#include "proto/key.h"

struct scenario {
    const char *name;
    int workers, devices, jobs; /* the last two for each worker */
    int instances, shapes;
    /* Typical lengths. Shapes scale the last three by 0.2 to 5, and instances their own time by
     * 1/3 to 3; one result in a thousand takes 50 times as long again. */
    double compile_s, setup_s, item_s, finals_s;
    bool is_realistic; /* in its proportions, so that utilisation means something */
};

struct tally {
    int most_workers;                      /* in a session at once */
    double started_s, built_s, finished_s; /* the first connection, last build and dismissal */
    /* Device time, in work that began after the last build. The second leaves out results that are
     * measured twice, and all but the first set-up for each shape's heats. */
    double busy_s, useful_s;
    int set_ups;
};

/* Work until dismissed. The one artifact goes into this process's cache, which the coordinator must
 * share. Fails if any worker loses its session. */
int fleet_run(const struct scenario *scenario, const char *endpoint, const struct ks_key *key,
              struct tally *tally, struct ks_error *err);
#endif
