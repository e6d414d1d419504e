/* puppet.h - a simulated worker. It treats plans, leases, revocations and receipts as a real one
 * does, but asks its owner what comes of each piece of work and how long that takes. It has no
 * socket and no clock, so it serves both the tests and bench/cluster. */
#ifndef KS_PUPPET_H
#define KS_PUPPET_H
#include "proto/message.h"

struct puppet;

/* Each is called as the work begins. Those that return a double return its length in seconds. */
struct puppet_hooks {
    void (*send)(void *owner, enum ks_kind kind, const void *body);
    /* `built` comes with its plan and unit. Strings must outlast the puppet, here and below. */
    double (*compile)(void *owner, const struct ks_plan_notice *plan, struct ks_built *built);
    /* Before each lease: fill in the device's health, and return a blob that is lost, or "". */
    const char *(*check)(void *owner, const struct ks_measure_lease *lease,
                         struct ks_health *health);
    /* Make the inputs and run the reference or anchor, whose outcome comes as KS_OK. */
    double (*set_up)(void *owner, const struct ks_measure_lease *lease, struct ks_outcome *outcome);
    double (*run)(void *owner, const struct ks_measure_lease *lease, struct ks_outcome *outcome);
};

struct puppet *puppet_create(int64_t jobs, size_t devices, const char *compiler,
                             const struct puppet_hooks *hooks, void *owner);
void puppet_destroy(struct puppet *puppet);

/* A message from the coordinator. KS_WELCOME begins a new session. */
void puppet_take(struct puppet *puppet, enum ks_kind kind, const void *body, double now_s);

/* Do what is due, and return when more will be, or INFINITY. */
double puppet_advance(struct puppet *puppet, double now_s);

/* The n of a lease's shape, which must be {"n":N}. */
int puppet_shape(const struct ks_measure_lease *lease);

/* A family, for every back end, of `variants` units with `splits` instances each, on the shapes
 * from n = `first` on. Written to FOLDER/NAME.yaml, whose path is returned for g_free. */
struct puppet_family {
    const char *name;
    int variants, splits, first, shapes;
    bool has_no_reference;
    const char *extra; /* more lines, or NULL */
    int weight;        /* of each shape; 0 for the default */
};

char *puppet_write_family(const char *folder, const struct puppet_family *family);
#endif
