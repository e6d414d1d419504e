/* sim.h - a cluster in simulated time, around the real scheduler and a real store.
 *
 *   sim.c      the coordinator's sessions, the network, the nodes and their faults
 *   physics.c  what comes of compiling and running an instance
 *   audit.c    what must hold at every moment, and what the store holds
 *
 * A test sets the fields that are marked as its own, and may change them as the run goes on. */
#ifndef KS_SIM_H
#define KS_SIM_H
#include "coordinator/scheduler.h"
#include "tests/coordinator/puppet.h"
#include "tests/support/testing.h"

#define SIM_INSTANCES 4096
#define SIM_MODELS 3
#define SIM_NODES 48
#define SIM_DEVICES 4
#define SIM_SILENCE_S 5.0 /* after which a session ends */
#define SIM_PATIENCE_S 5000
#define SIM_COMPILER "cc 1"

enum sim_flaw {
    HONEST,
    CRASHES,
    HANGS,
    CRASHES_IN_FINALS,
    ERRATIC, /* gives another answer each time */
    KILLS_ITS_WORKER,
    /* These two are read from a unit's first instance. */
    DOES_NOT_COMPILE,
    KILLS_ITS_BUILDER,
};

struct sim_device {
    double bias;     /* on the times that it reports */
    double slowness; /* on the time that its work takes */
    bool is_bad;     /* it passes everything, with flattering times, until its next check */
    bool breaks_references;
    bool has_lied;
};

struct sim_node {
    struct sim *sim;
    /* The test's own. */
    const char *compiler;
    int model, jobs, device_count;
    struct sim_device devices[SIM_DEVICES];
    double down_until_s, frozen_until_s;

    const char *name;
    struct puppet *puppet; /* NULL while it is down */
    struct sim_session *session;
    int lives;
    bool is_doomed;
    double clock_s, cut_until_s;
};

/* A result in the store. */
struct sim_result {
    int status; /* KS_WITHDRAWN if there is none */
    const char *cause;
    double us;
    int64_t order;
    bool is_finalist, is_from_retired;
};

struct sim_ranking {
    bool exists;
    struct ks_standing standing;
    int counts[KS_STATUS_COUNT];
    int winner; /* the best finalist, or -1 */
    struct sim_result results[SIM_INSTANCES];
};

struct sim {
    /* The test's own. Instances are the same in every sweep. */
    struct ks_limits limits;
    bool has_one_worker, has_slow_network, reference_crashes;
    enum sim_flaw flaws[SIM_INSTANCES];
    bool is_slow_to_compile[SIM_INSTANCES];
    int answers[SIM_INSTANCES]; /* 0 is the right one */
    double item_s, setup_s, compile_s, commit_every_s, restart_s;

    GRand *random;
    GStringChunk *texts;
    struct ks_campaign *campaign;
    int splits, instances;
    const char *folder;
    struct ks_store *store; /* NULL while the coordinator is down, like the next */
    struct ks_scheduler *scheduler;
    struct ks_error failure;
    GPtrArray *sessions;
    struct sim_node nodes[SIM_NODES];
    int node_count;
    double now_s, down_until_s, committed_s;
    int64_t starts;

    GString *said;
    GArray *lease_sizes;
    int set_ups, finals, compiles, deaths, runs[SIM_INSTANCES];
    /* Sessions that vanished with it leased, by instance. */
    int losses[SIM_INSTANCES];
    GHashTable *units;   /* struct sim_unit, by blob */
    GHashTable *safe;    /* results that are acknowledged */
    GArray *unsaved;     /* results that are taken and not yet committed */
    GHashTable *doubted; /* nodes that have had a device retired */
};

/* sim.c */
/* Up to two sweeps, which differ only in name, shapes and reference; `second` may be NULL. */
struct sim *sim_create(guint32 seed, const struct puppet_family *first,
                       const struct puppet_family *second);
void sim_destroy(struct sim *sim);
typedef struct sim sim_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sim_t, sim_destroy)

/* One sweep on the shapes from n = 1 on, as in sim_of(10, 3) or sim_of(10, 3, .extra = "..."). */
#define sim_of(instances, ...) \
    sim_create(1, &(struct puppet_family){"f", instances, 1, 1, __VA_ARGS__}, NULL)

struct sim_node *sim_add_node(struct sim *sim, int jobs, int devices);

/* One step of time. Returns whether the campaign goes on: false once done, or with `failure`. */
bool sim_step(struct sim *sim);
#define sim_run_until(sim, condition) \
    while (!(condition))              \
    assert_true(sim_step(sim) && (sim)->now_s < SIM_PATIENCE_S)
void sim_run_for(struct sim *sim, double span_s);
/* Fails the test if the campaign does not end. Returns how long it took. */
double sim_finish(struct sim *sim);

/* Each lasts for `span_s`. A kill loses all that the process held, and a cut what was on its way.
 */
void sim_kill_coordinator(struct sim *sim, double span_s);
void sim_kill(struct sim_node *node, double span_s);
void sim_cut(struct sim_node *node, double span_s);

/* physics.c */
extern const struct puppet_hooks sim_physics;
extern const struct ks_model sim_models[SIM_MODELS];
void sim_send_up(void *data, enum ks_kind kind, const void *body);
/* Any two instances differ by at least 1%. Those with a flaw or a wrong answer are the fastest. */
double sim_true_us(const struct sim *sim, int shape, int instance);
enum sim_flaw sim_flaw_of(const struct sim *sim, int instance);
const char *sim_blob(struct sim *sim, const struct ks_plan_notice *plan, int64_t unit);

/* audit.c */
bool sim_has_blob(const struct sim *sim, const char *blob);
void sim_lose_blobs(struct sim *sim, double share);
/* These follow the coordinator, and fail the test if it compiles a unit twice without need or has
 * an acknowledged result measured again. */
void audit_grant(struct sim *sim, const void *session, const struct ks_plan_notice *plan,
                 const struct ks_build_lease *lease);
void audit_measure(struct sim *sim, const struct ks_measure_lease *lease);
void audit_built(struct sim *sim, const struct ks_plan_notice *plan, const struct ks_built *built);
void audit_results(struct sim *sim, const struct sim_node *node, const struct ks_results *results);
void audit_notice(struct sim *sim, const struct sim_node *node, const char *text);
void audit_leave(struct sim *sim, bool vanished, const void *session);
void audit_commit(struct sim *sim);
void audit_kill(struct sim *sim);

/* It lasts until the next call. */
const struct sim_ranking *sim_ranking(struct sim *sim, int model, int shape);
/* The fastest instance that is `ok` there, or -1. */
int sim_true_best(const struct sim *sim, const struct sim_ranking *ranking, int shape);
/* Fail unless the shape is settled, with this many `ok` results, and the best of them has won. */
void sim_assert_won(struct sim *sim, int model, int shape, int ok_count);
struct ks_progress sim_progress(const struct sim *sim);
/* Stops the coordinator, and counts the results that replaced another outside the finals. */
int sim_count_doubles(struct sim *sim);
#endif
