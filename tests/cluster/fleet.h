/* fleet.h - a coordinator and its workers as real processes, each with a cache of its own, on a
 * campaign of family/ladder.yaml. Everything here lasts until exit. */
#ifndef KS_TEST_FLEET_H
#define KS_TEST_FLEET_H
#include "tests/support/program.h"

#define SHORT_LEASE "3"
#define ANY_PORT "tcp://127.0.0.1:0"

#define ksweep_start(...) test_start((KSWEEP), __VA_ARGS__)

struct fleet {
    int steps, shapes;
    int more_models;        /* of device, beside the first */
    const char *parameters; /* more of them, as in "ballast: [9]", or NULL */
    const char *lease;      /* NULL for one that no test waits out */
    const char *host;       /* the coordinator's network namespace, or NULL */
    const char *http;       /* for --http, or NULL */

    const char *home; /* the coordinator's, as for a node */
    const char *key, *campaign, *out;
    const char *address; /* the last coordinator's */
    struct test_program *coordinator;
};

struct node {
    const char *name;
    bool builds, measures;
    const char *gate;     /* "gate" (ladder.c) or "compiler-gate" (cc.sh) to hold it, or NULL */
    const char *host;     /* its network namespace, or NULL */
    const char *place;    /* NULL for the fleet's address */
    const char *key;      /* NULL for the fleet's */
    const char *wait;     /* NULL for the default */
    const char *compiler; /* the version that its compiler claims, or NULL */

    const char *home; /* holds its cache */
    struct test_program *program;
};

/* Write the key and the campaign, given the fields above `home`. */
void fleet_prepare(struct fleet *fleet);

/* Start a coordinator, or the next one, and wait until it listens. */
void fleet_lead(struct fleet *fleet, const char *listen);

/* Start the node's worker, or its next one. */
void fleet_start(const struct fleet *fleet, struct node *node);

/* Wait until the coordinator says this of the node. */
void fleet_hear(const struct fleet *fleet, const struct node *node, const char *news);

/* End the worker with SIGTERM, and wait until it has given back its leases. */
void fleet_stop(const struct fleet *fleet, const struct node *node);

/* Wait until the node is at its gate, and open that. */
void node_await_gate(const struct node *node);
void node_open_gate(const struct node *node);

/* Kill all of a program's processes, and wait for it. */
void kill_family(struct test_program *program);

/* A checksum for each time that the node has compiled a unit, for g_strfreev. */
char **node_compiled(const struct node *node);

/* How many results the store holds, and how many of them the named worker measured. */
int fleet_results(const struct fleet *fleet);
int fleet_results_of(const struct fleet *fleet, const char *worker);

/* The coordinator ends well, with the right winner and exactly one result for each instance on each
 * shape. Each has its right status, but for the step `excused`, which may be -1. */
const cJSON *fleet_assert_complete(const struct fleet *fleet, int excused);

/* A teardown that kills what the test has started. */
int fleet_end(void **state);
#define fleet_test(test) cmocka_unit_test_teardown(test, fleet_end)
#endif
