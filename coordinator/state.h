/* state.h - the scheduler's insides, shared by its files and no others.
 *
 *   plan.c       a sweep for one target: its instances, its pin
 *   choice.c     which of them a search tries, and how many at a time
 *   builds.c     build leases
 *   series.c     a plan on one device model: opening a ranking for each shape
 *   ranking.c    a ranking's results
 *   backlog.c    the instances that a ranking has still to lease
 *   agreement.c  the choice of an anchor, for a family with no reference
 *   finals.c     who meets in a ranking's finals, and when it is settled
 *   baselines.c  what joins them there, to be compared with
 *   dispatch.c   which device gets which work, and sharing out the tail
 *   leases.c     granting, revoking and ending measure leases
 *   pace.c       how long they take
 *   results.c    what comes back from them
 *   losses.c     what is made of those that never do
 *   fleet.c      workers, devices and device models
 *   retirement.c bad and slow devices
 *   progress.c   counts and estimates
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

/* scheduler.c */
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

/* plan.c */
struct plan *ks_plan_for(struct ks_scheduler *scheduler, size_t place,
                         const struct ks_target *target, struct ks_error *err);
void ks_plan_destroy(struct plan *plan);
void ks_plan_announce(struct ks_scheduler *scheduler, struct plan *plan, struct ks_member *member);
int ks_plan_pin(struct ks_scheduler *scheduler, struct plan *plan, const struct ks_pin *pin,
                struct ks_error *err);
int ks_plan_take_offer(struct ks_scheduler *scheduler, struct ks_member *member,
                       const struct ks_offer *offer, struct ks_error *err);
/* Returns its position. */
uint32_t ks_plan_add(struct ks_scheduler *scheduler, struct plan *plan, int64_t index);
/* Whether the instance is of its domain, and has not been added. */
bool ks_plan_lacks(const struct plan *plan, int64_t index);
/* -1 for what is not of the plan. */
int64_t ks_plan_position(const struct plan *plan, int64_t index);
struct unit *ks_plan_unit_at(const struct plan *plan, int64_t position);

/* choice.c */
/* For a searched plan's series, whose rankings have their ids but not yet their results. */
int ks_choice_open(struct ks_scheduler *scheduler, struct series *series, struct ks_error *err);
/* Add the instance to the plan, and to each of its series that is open. */
int ks_choice_admit(struct ks_scheduler *scheduler, struct plan *plan, int64_t index,
                    struct ks_error *err);
/* Take in an instance that no search chose, such as one whose result a worker has kept from an
 * earlier coordinator, if it is new and the budget allows. */
int ks_choice_adopt(struct ks_scheduler *scheduler, struct plan *plan, int64_t index,
                    struct ks_error *err);
void ks_choice_destroy(struct choice *choice);
void ks_choice_note(const struct ks_scheduler *scheduler, struct ranking *ranking,
                    uint32_t position, const struct ks_outcome *outcome);
int ks_choice_dispatch(struct ks_scheduler *scheduler, struct plan *plan, struct ks_error *err);

/* adoption.c */
/* Admit the instances that the series' rankings have tried, whatever the budget. */
int ks_adopt_stored(struct ks_scheduler *scheduler, struct series *series,
                    const struct ks_shapes *shapes, struct ks_error *err);

/* builds.c */
/* Of the workers that can build the plan. */
int64_t ks_builds_jobs(const struct ks_scheduler *scheduler, const struct plan *plan);
/* Whether the unit is built. If it is not, and has not failed, it will be. */
bool ks_builds_require(struct plan *plan, struct unit *unit);
/* A copy that lasts as long as the scheduler. */
struct ks_artifact ks_builds_keep(struct ks_scheduler *scheduler,
                                  const struct ks_artifact *artifact);
void ks_builds_finish(struct ks_scheduler *scheduler, struct plan *plan, struct unit *unit,
                      const struct ks_built *built);
int ks_builds_take(struct ks_scheduler *scheduler, struct ks_member *member,
                   const struct ks_built *built, struct ks_error *err);
void ks_builds_lose_blob(struct ks_scheduler *scheduler, struct plan *plan, const char *blob);
void ks_builds_release(struct ks_scheduler *scheduler, struct ks_member *member, bool vanished);
/* From now on, only what is required again is built. */
void ks_builds_clear_queue(struct plan *plan);
void ks_builds_dispatch(struct ks_scheduler *scheduler);

/* series.c */
struct series *ks_series_create(struct plan *plan, struct model *model, struct ks_error *err);
int ks_series_open(struct ks_scheduler *scheduler, struct series *series, struct ks_error *err);
/* Take in an instance that the plan has gained since the series was opened. */
int ks_series_admit(struct ks_scheduler *scheduler, struct series *series, uint32_t position,
                    struct ks_error *err);
void ks_series_destroy(struct series *series);

/* ranking.c */
static inline bool ks_cell_is_done(struct cell cell)
{
    return cell.state != CELL_TODO;
}
static inline bool ks_is_strike(int64_t status)
{
    return status == KS_CRASH || status == KS_TIMEOUT;
}
int ks_ranking_save(struct ks_scheduler *scheduler, struct ranking *ranking, enum ks_stage stage,
                    struct ks_error *err);
/* Take account of a result that is in the store. */
void ks_ranking_note(const struct ks_scheduler *scheduler, struct ranking *ranking,
                     uint32_t position, const struct ks_measurement *result);
/* Append a measurement, which becomes the instance's result. `device` may be NULL. */
int ks_ranking_record(struct ks_scheduler *scheduler, struct ranking *ranking, uint32_t position,
                      const struct ks_outcome *outcome, const struct device *device, int64_t finals,
                      struct ks_error *err);
int ks_ranking_record_failure(struct ks_scheduler *scheduler, struct ranking *ranking,
                              uint32_t position, enum ks_status status, const char *cause,
                              const char *detail, struct ks_error *err);
/* Withdraw the results that `doubts` picks, so that those instances are measured again. */
typedef bool ks_doubt(const struct ranking *ranking, const struct ks_measurement *result,
                      int64_t context);
int ks_ranking_withdraw(struct ks_scheduler *scheduler, struct ranking *ranking, ks_doubt *doubts,
                        int64_t context, const char *reason, struct ks_error *err);
/* End the shape with no winner; what has no result yet is skipped. */
int ks_ranking_fail(struct ks_scheduler *scheduler, struct ranking *ranking, const char *cause,
                    const char *detail, struct ks_error *err);
/* Skip an instance of such a shape, unless it has a result. */
int ks_ranking_waive(struct ks_scheduler *scheduler, struct ranking *ranking, uint32_t position,
                     struct ks_error *err);
/* Open a failed shape again. */
int ks_ranking_forgive(struct ks_scheduler *scheduler, struct ranking *ranking,
                       struct ks_error *err);
/* `us` is 0 for a verdict without a time. */
void ks_ranking_note_device(struct ranking *ranking, int64_t device, double us);
double ks_ranking_device_best(const struct ranking *ranking, int64_t device);

/* backlog.c */
/* Does nothing for an instance that has a result or a holder. */
void ks_backlog_give_back(struct ranking *ranking, uint32_t position);
/* What was deferred gets another look. */
void ks_backlog_resume(struct ranking *ranking);
/* An upper bound on the instances that could be leased now. */
uint32_t ks_backlog_size(const struct ranking *ranking);
/* Take up to `most` of them, with no more than `tolerated` losses, recording on the way those that
 * need no device. Returns how many; the caller leases them or gives them back. */
int ks_backlog_take(struct ks_scheduler *scheduler, struct ranking *ranking, int tolerated,
                    uint32_t *positions, uint32_t most, struct ks_error *err);

/* agreement.c */
/* -1 with a reference, and while there is no anchor. */
int64_t ks_anchor_position(const struct ranking *ranking);
/* The instance becomes the anchor if one is needed. */
int ks_anchor_propose(struct ks_scheduler *scheduler, struct ranking *ranking, uint32_t position,
                      struct ks_error *err);
/* Replace or drop an anchor that has failed. */
int ks_anchor_review(struct ks_scheduler *scheduler, struct ranking *ranking, struct ks_error *err);
/* Forget the rounds so far. */
void ks_agreement_reset(struct ranking *ranking);
/* With all measured: returns 1 if the anchor stands, 0 if the ranking is measured again or failed.
 */
int ks_agreement_judge(struct ks_scheduler *scheduler, struct ranking *ranking,
                       struct ks_error *err);

/* finals.c */
#define MAX_FINALISTS 96
/* Whether an idle device should hold them now, though some instances are still being compiled. */
bool ks_finals_may_be_early(const struct ks_scheduler *scheduler, const struct ranking *ranking);
/* Then, or with all measured, or no time left: choose the finalists, best first, and return how
 * many. With none, the ranking has been settled or reopened, or waits for a build. */
int ks_finals_choose(struct ks_scheduler *scheduler, struct ranking *ranking, uint32_t *positions,
                     struct ks_error *err);
int ks_finals_take(struct ks_scheduler *scheduler, struct lease *lease,
                   const struct ks_results *results, struct ks_error *err);
double ks_finals_estimate_s(const struct ranking *ranking);

/* baselines.c */
void ks_baselines_require(struct plan *plan);
/* Whether one is being built, and finals should wait for that. */
bool ks_baselines_are_awaited(const struct ks_scheduler *scheduler, struct plan *plan);
/* Set the ranking's `missed_baselines` from the store. */
int ks_baselines_recall(struct ks_scheduler *scheduler, struct ranking *ranking,
                        struct ks_error *err);
/* Whether a missed one is being built. Once it is, this ends the ranking's `finals_hold`. */
bool ks_baselines_are_retried(const struct ks_scheduler *scheduler, struct ranking *ranking);
/* Append a struct ks_entry for each variant that can run in the ranking's finals. */
void ks_baselines_enter(const struct ranking *ranking, GArray *entries);
/* Record those among the results of finals; and if these were held to the end, the absent too. */
int ks_baselines_take(struct ks_scheduler *scheduler, const struct lease *lease,
                      const struct ks_results *results, bool were_held, struct ks_error *err);

/* dispatch.c */
int ks_dispatch(struct ks_scheduler *scheduler, struct model *model, struct ks_error *err);

/* leases.c */
void ks_lease_grant(struct ks_scheduler *scheduler, struct device *device, struct ranking *ranking,
                    const uint32_t *positions, int count, bool is_finals);
/* Its work goes back at once. It stays with its device until the worker says that it has ended. */
void ks_lease_revoke(struct ks_scheduler *scheduler, struct lease *lease);
void ks_leases_revoke_all(struct ks_scheduler *scheduler, struct ranking *ranking);
/* The lease is freed. */
void ks_lease_end(struct ks_scheduler *scheduler, struct lease *lease);

/* pace.c */
/* From a lease that is about to end. */
void ks_pace_learn(struct ks_scheduler *scheduler, const struct lease *lease);
uint32_t ks_pace_lease_size(const struct device *device, const struct ranking *ranking);
bool ks_pace_is_late(const struct ks_scheduler *scheduler, const struct lease *lease,
                     double since_s);
/* Whether another device could set its shape up sooner than its own would come to it. */
bool ks_pace_is_cheap_to_move(const struct lease *lease);

/* results.c */
int ks_results_take(struct ks_scheduler *scheduler, struct ks_member *member,
                    const struct ks_results *results, struct ks_error *err);

/* losses.c */
/* Its worker vanished while it ran. */
int ks_losses_blame(struct ks_scheduler *scheduler, const struct lease *lease,
                    struct ks_error *err);
/* The most losses that work may have to its name, to be leased beside what the worker has. */
int ks_losses_tolerated(const struct ks_member *member);

/* retirement.c */
int ks_take_health(struct ks_scheduler *scheduler, struct ks_member *member,
                   const struct ks_health *health, struct ks_error *err);
int ks_retire_the_slow(struct ks_scheduler *scheduler, struct model *model, struct ks_error *err);

/* fleet.c */
struct model *ks_fleet_model(struct ks_scheduler *scheduler, const struct ks_model *facts,
                             struct ks_error *err);
/* End the device's leases, and give it no more. */
void ks_fleet_release(struct ks_scheduler *scheduler, struct device *device);
void ks_model_destroy(struct model *model);
void ks_member_destroy(struct ks_member *member);
#endif
