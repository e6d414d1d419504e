/* store.h - a campaign's results, in the SQLite file DIR/ksweep.db. docs/store.md has the format.
 *
 * One process writes; any number read, from any host. Measurements are only ever appended: an
 * instance's result in a ranking is its latest one. Ids are positive, and stay the same when the
 * same thing is added again. Functions that return an id return -1 on failure. */
#ifndef KS_STORE_H
#define KS_STORE_H
#include <glib.h>

#include "record/record.h"
#include "util/error.h"

struct ks_store;

/* Open for writing, making the folder and the store if need be. Fails with EBUSY, naming the
 * owner, while another coordinator has it. A file that is damaged, newer or not a store is refused
 * and left as it is. */
struct ks_store *ks_store_open(const char *folder, struct ks_error *err);

/* A consistent view as of the last commit. It never blocks the writer or writes in `folder`.
 * EINVAL if there is no store. */
struct ks_store *ks_store_snapshot(const char *folder, struct ks_error *err);

/* Whether a writer has it open, or was killed while it had. */
bool ks_store_is_claimed(const char *folder);

/* What was not committed is lost. */
void ks_store_close(struct ks_store *store);
typedef struct ks_store ks_store;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_store, ks_store_close)

/* The folders that it was opened from, as they were named, and then NULL. */
const char *const *ks_store_folders(const struct ks_store *store);

/* A random hash, made with the store, that tells it from any other. */
const char *ks_store_identity(const struct ks_store *store);

/* Writing. Changes gather in one transaction; they are on disk when ks_store_commit returns 0.
 * After any failure the store is as of its last commit, and every later write fails too. */

int ks_store_commit(struct ks_store *store, struct ks_error *err);

/* Whether so much has gathered that it should be committed now: until then it is all in memory. */
bool ks_store_is_brimming(const struct ks_store *store);

/* Call at least every two seconds, to keep the store. Fails if another process has taken it. */
int ks_store_keep(struct ks_store *store, struct ks_error *err);

/* Make this the campaign that later calls add to, and that reports show by default. */
int64_t ks_store_begin_campaign(struct ks_store *store, const char *hash, const char *path,
                                int64_t seed, struct ks_error *err);

int64_t ks_store_add_sweep(struct ks_store *store, const char *hash, const struct ks_spec *spec,
                           struct ks_error *err);

/* A model that is already there keeps its first figures. */
int64_t ks_store_add_model(struct ks_store *store, const struct ks_model *model,
                           struct ks_error *err);

struct ks_stored_device {
    int64_t id;
    int64_t model;
    const char *worker;  /* the host's name, or the name that the worker was given */
    const char *address; /* the device's UUID or PCI address */
    const char *driver;  /* the runtime's name and version */
    const char *retired; /* why it is no longer used, or "" */
};

/* A device has a row for each driver that it has had, and a new one starts as retired as the last.
 * `id` and `retired` are ignored. */
int64_t ks_store_add_device(struct ks_store *store, const struct ks_stored_device *device,
                            struct ks_error *err);
int ks_store_retire_device(struct ks_store *store, int64_t device, const char *reason,
                           struct ks_error *err);

enum ks_stage {
    KS_STAGE_OPEN,    /* instances are still to be measured, or the finals are to come */
    KS_STAGE_SETTLED, /* the finals were held, or nothing was fit for them */
    KS_STAGE_APART,   /* in a merge: settled, but another store's best was never timed beside it */
};

/* The part of a ranking that changes. */
struct ks_standing {
    int64_t stage;       /* enum ks_stage */
    int64_t planned;     /* how many instances are to be tried */
    int64_t finals;      /* the number of its latest finals; 0 before the first */
    int64_t anchor;      /* with no reference, the instance that others must agree with; or -1 */
    const char *failure; /* why the shape as a whole failed, or "" */
};

struct ks_stored_ranking {
    int64_t id;
    /* These four identify it. */
    int64_t sweep, model;
    const char *shape;
    struct ks_pin pin;
    struct ks_standing standing;
    double weight;          /* its shape's calls, in this campaign; it may be 0 */
    const char *sweep_hash; /* for readers */
};

/* Add a ranking to the current campaign, with its weight and at `position` in its reports, where it
 * replaces any that differs only by its pin; that one moves to an earlier campaign of its own until
 * its pin returns. `id` is ignored, and so is `standing`: a new ranking is open, with no finals and
 * no anchor, and one that is already there keeps what it has. */
int64_t ks_store_add_ranking(struct ks_store *store, const struct ks_stored_ranking *ranking,
                             int64_t position, struct ks_error *err);
int ks_store_set_standing(struct ks_store *store, int64_t ranking,
                          const struct ks_standing *standing, struct ks_error *err);

/* As an outcome's status: the instance's earlier measurements no longer count, for the reason in
 * `cause`, and it has no result until it is measured again. */
#define KS_WITHDRAWN (-1)

struct ks_measurement {
    struct ks_outcome outcome;
    int64_t device;      /* 0 where no device was involved, as for a compile error */
    int64_t order;       /* from 1, as the coordinator chose the instances */
    int64_t finals;      /* the number of the finals that it is from, or 0 */
    double limit_s;      /* the --timeout in force */
    int64_t recorded_ms; /* in Unix time; to a writer, 0 means now */
};

/* Whether it passed in its ranking's latest finals. */
static inline bool ks_is_finalist(const struct ks_measurement *result,
                                  const struct ks_standing *standing)
{
    return result->outcome.status == KS_OK && result->finals && result->finals == standing->finals;
}

/* A cause or detail that many measurements share is stored once. */
int ks_store_append(struct ks_store *store, int64_t ranking,
                    const struct ks_measurement *measurement, struct ks_error *err);
/* Append one that is KS_WITHDRAWN. */
int ks_store_withdraw(struct ks_store *store, int64_t ranking, int64_t instance, const char *reason,
                      struct ks_error *err);

/* Remember a unit that compiled, so that it need not be leased again. It replaces an earlier one.
 * `arch` and `pin` say how it was built. */
struct ks_stored_build {
    int64_t sweep;
    const char *arch;
    struct ks_pin pin;
    int64_t unit;
    struct ks_artifact artifact;
    double compile_s; /* CPU time; 0 if it came from a cache */
    const char *worker;
    int64_t recorded_ms; /* as in a measurement */
};

int ks_store_add_build(struct ks_store *store, const struct ks_stored_build *build,
                       struct ks_error *err);

/* Reading, by a writer (which sees its own changes) or from a snapshot. What a visitor is given
 * lasts for that call. A visitor may call other readers, and returns -1, having set the error that
 * it reaches through its context, to stop. */

struct ks_stored_campaign {
    int64_t id;
    const char *hash, *path;
    const char *begun; /* when it was last begun, in ISO 8601 and UTC */
    int64_t seed;
    int64_t ranking_count;
};

/* The one begun last comes first. */
int ks_store_each_campaign(struct ks_store *store,
                           int (*visit)(void *context, const struct ks_stored_campaign *campaign),
                           void *context, struct ks_error *err);

/* The campaign of this id or, for 0, the latest that has rankings; with none, `chosen` has the id
 * 0. `others`, which may be NULL, gets the rest in words. The strings last until the store is
 * closed. */
int ks_store_choose_campaign(struct ks_store *store, int64_t wanted,
                             struct ks_stored_campaign *chosen, const char **others,
                             struct ks_error *err);

/* By model, then by position. */
int ks_store_each_ranking(struct ks_store *store, int64_t campaign,
                          int (*visit)(void *context, const struct ks_stored_ranking *ranking),
                          void *context, struct ks_error *err);

/* Each instance's latest measurement, unless that is withdrawn, by instance. */
int ks_store_each_result(struct ks_store *store, int64_t ranking,
                         int (*visit)(void *context, const struct ks_measurement *result),
                         void *context, struct ks_error *err);

/* Likewise for the variants of its baselines (record.h), which the function above leaves out. */
int ks_store_each_baseline(struct ks_store *store, int64_t ranking,
                           int (*visit)(void *context, const struct ks_measurement *result),
                           void *context, struct ks_error *err);

int ks_store_each_device(struct ks_store *store, int64_t model,
                         int (*visit)(void *context, const struct ks_stored_device *device),
                         void *context, struct ks_error *err);

/* The builds whose sweep, arch and pin are those of `like`. */
int ks_store_each_build(struct ks_store *store, const struct ks_stored_build *like,
                        int (*visit)(void *context, const struct ks_stored_build *build),
                        void *context, struct ks_error *err);

/* By id. The results belong to the store and last until it is closed. NULL on failure. */
const struct ks_spec *ks_store_spec(struct ks_store *store, int64_t sweep, struct ks_error *err);
const struct ks_model *ks_store_model(struct ks_store *store, int64_t model, struct ks_error *err);
const struct ks_stored_device *ks_store_device(struct ks_store *store, int64_t device,
                                               struct ks_error *err);

/* The strings last until the store is closed. */
int ks_store_standing(struct ks_store *store, int64_t ranking, struct ks_standing *standing,
                      struct ks_error *err);
#endif
