/* state.h - the scheduler's data, shared by its parts and no others. Each part has a header here.
 *
 * An instance's *position* is its place in its plan's order. */
#ifndef KS_STATE_H
#define KS_STATE_H
#include "coordinator/effort.h"
#include "coordinator/scheduler.h"
#include "coordinator/search/domain.h"
#include "generator/problem.h"

#define KS_MAX_INSTANCES 10000000
#define LEASES_PER_DEVICE 2 /* one to run and one in hand, so that a device never waits for us */
#define MAX_LEASE_SIZE 512
#define MAX_HOLDERS 3 /* of one piece of work, so that a hang cannot tie up every idle device */
#define STRIKES 3     /* crashes and hangs after which an instance is skipped */

/* Work is set aside when this many workers are lost with it in hand. After one loss an instance is
 * leased by itself. After ISOLATING_LOSSES an instance or a unit shares its worker with no other
 * suspect, so that bystanders are not set aside with the culprit. */
#define MAX_LOSSES 4
#define ISOLATING_LOSSES 2
#define SET_ASIDE UINT8_MAX           /* in place of an instance's strikes */
#define CAUSE_SET_ASIDE "set aside: " /* and why */

enum unit_state { UNIT_IDLE, UNIT_QUEUED, UNIT_LEASED, UNIT_BUILT, UNIT_FAILED };

struct unit {
    int64_t id;
    uint32_t first, last, count; /* its instances' positions; none if it is no instance */
    uint8_t state, losses;
    float effort;                /* the latest guess */
    uint8_t status;              /* enum ks_status, when failed */
    struct ks_artifact artifact; /* when built */
    const char *cause, *log;     /* when failed */
};

struct instance {
    int64_t index;
    uint32_t unit;
    uint32_t sibling; /* the position of its unit's next instance */
};

/* The places of those of a plan's units that are no instances. */
enum {
    SUPPORT_UNIT,
    REFERENCE_UNIT,
    FIRST_BASELINE_UNIT,
    FIRST_INSTANCE_UNIT = FIRST_BASELINE_UNIT + KS_MAX_BASELINES
};

struct plan {
    int64_t number; /* on the wire */
    const struct ks_sweep *sweep;
    int64_t stored_sweep;
    struct ks_family *family;
    const char *arch;
    bool needs_support, has_reference;
    bool is_searched;
    struct ks_domain domain; /* of a search; otherwise only its count is kept */
    struct instance *instances;
    uint32_t count, goal; /* of instances: so far, and in the end */
    uint32_t capacity;    /* of the instances' `units`, and of all that is kept by position */
    struct unit *units;
    uint32_t unit_count;
    GHashTable *positions, *unit_places; /* by index and by id; each holds the place plus 1 */

    GHashTable *stored_builds; /* struct ks_artifact, by the id of a unit that is not yet here */

    bool is_pinned;
    struct ks_pin pin;
    const char *problem; /* why the last worker to say so cannot build it */
    GQueue queue;        /* struct unit, to be built */
    struct ks_effort *effort;
    bool is_in_order; /* the queue, by the latest guesses of `effort` */
    GArray *ready;    /* positions, as their units were built or failed */
    GPtrArray *series;
};

/* A plan on one device model: a ranking for each shape. */
struct series {
    struct plan *plan;
    struct model *model;
    GPtrArray *rankings; /* in the store, and open to leases, once the plan is pinned */
    bool is_open;
    struct choice *choice; /* NULL with nothing to choose */
    int baseline_strikes[KS_MAX_BASELINES];
    /* By position. */
    uint8_t *strikes;
    uint8_t *losses; /* since its last result */
    uint16_t *in_flight;
    uint32_t *orders; /* as reports number the instances; those in the store keep theirs */
    uint32_t last_order;
};

enum cell_state { CELL_TODO, CELL_OK, CELL_DISAGREES, CELL_FAILED, CELL_LEFT_OUT };

struct cell {
    uint8_t state : 3;
    uint8_t holders : 2;    /* leases that are not revoked, finals aside */
    uint8_t has_agreed : 1; /* with some anchor */
    uint8_t is_waived : 1;  /* skipped as its shape failed, so a late result still counts */
};

struct election {
    int rounds;
    int64_t best_anchor;
    uint32_t best_size;
    bool is_tied, is_closed;
};

/* Finals that a GPU holds while it waits for the last compiles. */
struct early_finals {
    bool were_tried, is_latest; /* the second: the latest finals to begin were these */
    double winner_us;           /* 0 unless they were held, and nothing has been withdrawn since */
    double late_us;             /* the best time that has come since they began, or 0 */
};

struct ranking {
    int64_t id;
    struct series *series;
    const struct ks_sweep_shape *shape;
    struct ks_problem *problem;
    struct ks_standing standing;
    struct cell *cells;                /* by position */
    uint32_t done, failures, left_out; /* each is a part of the one before */

    uint32_t cursor;  /* into the plan's `ready` */
    GArray *returned; /* positions to lease again */
    GArray *deferred; /* positions that wait for another lease to end */
    int leases, devices;
    double item_s, setup_s; /* how long an instance takes, and a device's first; 0 if unknown */
    bool is_paced;          /* `item_s` is free of the time for setting up */

    double best_us;
    /* For each device that has had a say, by its id in the store: a double, 0 if it has no time. */
    GHashTable *device_best;
    int64_t finals_lease; /* the first lease of the finals that are under way, or 0 */
    int finals_holders, finals_repeats, finals_losses;
    unsigned fallen_baselines; /* a bit for each that has cut its finals short */
    unsigned missed_baselines; /* a bit for each that was not built for the stored finals */
    bool finals_hold;     /* nothing has passed or disagreed since the finals that the store has */
    int64_t barren_round; /* the last round of dispatching in which it had nothing to give */
    struct election election;
    struct early_finals early;
};

struct model {
    struct ks_model facts;
    int64_t id;
    GPtrArray *series, *devices;
    GPtrArray *open;   /* its rankings that are not settled */
    int64_t available; /* their backlogs, as this round of dispatching began */
    bool has_new_health;
    bool has_unserved; /* a ranking with nothing to show, under a time limit */
};

struct lease {
    int64_t id;
    struct device *device;
    struct ranking *ranking;
    int64_t finals;
    int64_t finals_lease; /* its ranking's when it was granted, for finals */
    double begun_s;       /* when it came to the front of its device's queue */
    double copied_s;
    double timed_s; /* the sum of the samples that it has reported */
    int losses;     /* when it was granted: of its finals, or of its instance if it has only one */
    bool is_revoked;
    bool is_first; /* its device has to set the shape up */
    uint32_t count, reported;
    uint32_t positions[];
};

struct device {
    struct ks_member *member;
    struct model *model;
    int64_t index, id; /* in its worker and in the store */
    const char *address;
    const char *retired; /* why, or NULL */
    /* An earlier coordinator retired it. Only what it is leased from now on counts. */
    bool is_on_probation;
    double health_us;
    struct lease *leases[LEASES_PER_DEVICE];
    int lease_count;
    struct ranking *ranking; /* whose inputs it holds */
    double item_s;           /* its own pace there, or 0 */
    double stays_until_s;
    int64_t results;
};

struct held_unit {
    struct plan *plan;
    struct unit *unit;
};

struct ks_member {
    void *session;
    const char *name;
    int64_t jobs, built;
    struct device *devices;
    size_t device_count;
    GHashTable *builds_for; /* the plans whose pin it meets */
    GArray *units;          /* struct held_unit, oldest first */
};

struct ks_scheduler {
    struct ks_scheduler_options options;
    GStringChunk *texts;
    GPtrArray *plans, *models, *members;
    GHashTable *rankings;   /* by id */
    GHashTable *retired;    /* why, by the device's id in the store */
    int64_t *stored_sweeps; /* by the sweep's place in the campaign */
    int64_t next_lease, rounds;
    double now_s, started_s;
    bool is_winding_down; /* only finals are leased, as the time limit is near */
    double heats_end_s;   /* after which those finals wait for no other lease */

    int64_t resumed, built, compiled, leased_units;
    double compile_s, building_s;
    double measured, measuring_s; /* instances, and the device time that they took */
};

#define STORE(scheduler) ((scheduler)->options.store)
#define FOR_EACH(type, item, array)                                                     \
    for (type **item##_at = (type **)(array)->pdata, *item;                             \
         item##_at != (type **)(array)->pdata + (array)->len && (item = *item##_at, 1); \
         item##_at++)

/* In scheduler.c. */
const char *ks_keep(struct ks_scheduler *scheduler, const char *text);
void ks_say(struct ks_scheduler *scheduler, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void ks_tell(struct ks_scheduler *scheduler, struct ks_member *member, enum ks_kind kind,
             const void *body);

/* Call between the steps of long work, where the store is consistent. It keeps the store, and
 * bounds the transaction, which is held in memory. */
int ks_pause(struct ks_scheduler *scheduler, struct ks_error *err);

double ks_time_left_s(const struct ks_scheduler *scheduler); /* INFINITY with no limit */
/* How long the finals that are still to come will take. */
double ks_finals_ahead_s(const struct ks_scheduler *scheduler);
const struct ks_sweep *ks_sweep_without_device(const struct ks_scheduler *scheduler);
#endif
