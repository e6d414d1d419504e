/* scheduler.h - what runs next, and where.
 *
 * It is told the time and the workers' messages, and answers through its owner. It has no socket
 * and no clock, so a whole fleet can be simulated around it. All that it must not forget is in the
 * store, which its owner commits, as it may itself. After any failure it may only be destroyed. */
#ifndef KS_SCHEDULER_H
#define KS_SCHEDULER_H
#include "generator/campaign.h"
#include "proto/message.h"
#include "store/store.h"

struct ks_scheduler;
struct ks_member; /* a worker, for the length of one session */

struct ks_limits {
    double timeout_s;    /* for one call of one instance */
    double time_limit_s; /* for the whole run with its finals; 0 for none */
    int64_t seed;
    int64_t budget; /* instances for each sweep and target, with those in the store; 0 for all */
    /* What a search starts from (search/earlier.h), or NULL. */
    const GArray *earlier;
};

struct ks_scheduler_options {
    const struct ks_campaign *campaign;
    struct ks_store *store;
    struct ks_limits limits;
    /* One worker is all that there will be. What it cannot do is then an error and not a reason to
     * wait, and the store's other device models and older pins are left alone. */
    bool has_one_worker;
    int64_t first_lease; /* above the leases of any earlier scheduler on this store */

    void *owner;
    void (*send)(void *owner, void *session, enum ks_kind kind, const void *body);
    void (*say)(void *owner, const char *text);
    bool (*has_blob)(const char *blob);
};

struct ks_scheduler *ks_scheduler_create(const struct ks_scheduler_options *options, double now_s,
                                         struct ks_error *err);
void ks_scheduler_destroy(struct ks_scheduler *scheduler);

/* `session` comes back in `send`. NULL on failure; with EPROTO only the worker is at fault, and
 * the scheduler goes on. */
struct ks_member *ks_scheduler_join(struct ks_scheduler *scheduler, const struct ks_hello *hello,
                                    void *session, struct ks_error *err);

/* Take back its leases. If it `vanished`, what it was working on may have been the cause. */
int ks_scheduler_leave(struct ks_scheduler *scheduler, struct ks_member *member, bool vanished,
                       struct ks_error *err);

/* KS_OFFER, KS_BUILT (once its blob is here), KS_RESULTS or KS_HEALTH. A repeated or outdated
 * message does no harm. */
int ks_scheduler_take(struct ks_scheduler *scheduler, struct ks_member *member, enum ks_kind kind,
                      const void *body, double now_s, struct ks_error *err);

/* Take back one unit, whose artifact did not arrive. */
void ks_scheduler_refuse_build(struct ks_scheduler *scheduler, struct ks_member *member,
                               const struct ks_built *built);

/* Grant what can be granted. Call after each run of messages, and a few times a second. */
int ks_scheduler_dispatch(struct ks_scheduler *scheduler, double now_s, struct ks_error *err);

/* Whether every ranking is settled, or the time limit has passed. */
bool ks_scheduler_is_done(const struct ks_scheduler *scheduler);

struct ks_progress {
    int64_t results, planned, failures;
    int64_t left_out;             /* by the families, for a shape; in none of the other counts */
    int64_t resumed;              /* results that were in the store at the start */
    int64_t built, to_build;      /* units, in this run */
    int64_t compiled;             /* of `built`, those that no cache had */
    double compile_s, building_s; /* CPU time, and the time in which any build was leased */
    int64_t settled, rankings;
    int64_t workers, jobs, devices, busy_devices;
    double left_s;         /* an estimate; below 0 while there is none */
    char waiting_for[512]; /* why something cannot go on, or "" */
};

void ks_scheduler_progress(const struct ks_scheduler *scheduler, struct ks_progress *progress);

/* Append a line such as "120/300 results (2 not ok), 40/100 built, 0/3 finals, ETA 12 s". */
void ks_progress_describe(const struct ks_progress *progress, bool with_fleet, GString *text);

/* A worker's compilers, or one of its devices. */
struct ks_fleet_part {
    const char *worker;
    const char *model, *address; /* NULL for the compilers */
    const char *retired;         /* why, or NULL */
    int64_t done, held;          /* units built and leased; or results given and leases */
    int64_t jobs;
};

/* Those of the workers that are connected, for g_array_unref. */
GArray *ks_scheduler_fleet(const struct ks_scheduler *scheduler);

/* Append a line for each worker and each of its devices. */
void ks_scheduler_describe_fleet(const struct ks_scheduler *scheduler, GString *text);
#endif
