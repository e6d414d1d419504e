/* message.h - what coordinators and workers say to each other. docs/protocol.md has the rules. */
#ifndef KS_MESSAGE_H
#define KS_MESSAGE_H
#include "proto/codec.h"

#define KS_PROTOCOL_VERSION 2

/* The longest frame to a coordinator, and from one. */
#define KS_MAX_UP_BYTES ((int64_t)16 << 20)
#define KS_MAX_DOWN_BYTES ((int64_t)256 << 20)

#define KS_MAX_WORKER_DEVICES 256
#define KS_MAX_WORKER_JOBS 4096
#define KS_CHUNK_BYTES ((size_t)256 << 10)

/* A worker speaks at least this often, and is answered. */
#define KS_HEARTBEAT_S 1.0

enum ks_kind {
    /* From a worker. */
    KS_HELLO,
    KS_OFFER,
    KS_BUILT,
    KS_RESULTS,
    KS_HEALTH,
    KS_GOODBYE,
    /* From either: a blob's next piece is asked for, or given. */
    KS_WANT,
    KS_CHUNK,
    /* A worker's heartbeat; from a coordinator also the receipt for results. */
    KS_BEAT,
    /* From a coordinator. */
    KS_WELCOME,
    KS_AGAIN,
    KS_PLAN,
    KS_BUILD,
    KS_MEASURE,
    KS_REVOKE,
    KS_NOTICE,
    KS_FINISH,
    /* Between `status` and a coordinator. */
    KS_ASK_STATUS,
    KS_STATUS,
    KS_KIND_COUNT
};

extern const struct ks_layout *const ks_layouts[KS_KIND_COUNT];

struct ks_device_info {
    struct ks_model model;
    const char *address; /* a UUID or PCI address: the same in every process of its host */
    const char *driver;
};

extern const struct ks_layout ks_device_info_layout;

/* Opens a session. */
struct ks_hello {
    const char *identity; /* a random hash that lasts as long as the worker's process */
    const char *name;
    int64_t jobs; /* compilers that it runs at once */
    const struct ks_device_info *devices;
    size_t device_count;
};

struct ks_welcome {
    const char *store; /* its identity: results that await a receipt are for one store only */
    double lease_s;    /* how long either side waits for a silent peer */
};

/* A sweep for one target, sent before any lease that names it. */
struct ks_plan_notice {
    int64_t plan;
    const char *arch;
    struct ks_spec spec;
};

/* The answer to a plan: how the worker would compile it, or why it cannot. */
struct ks_offer {
    int64_t plan;
    struct ks_pin pin;
    const char *problem;
};

/* A build lease, for each of its units by itself. */
struct ks_build_lease {
    int64_t plan;
    const int64_t *units;
    size_t unit_count;
};

struct ks_built {
    int64_t plan, unit;
    int64_t status; /* KS_OK or KS_COMPILE_ERROR */
    struct ks_artifact artifact;
    const char *cause, *log;
    bool cached;
    double compile_s;
};

struct ks_entry {
    int64_t instance;
    struct ks_artifact artifact;
};

/* The cause of a `wrong` whose only fault is to differ from the anchor. */
#define KS_CAUSE_DISAGREES "disagrees with the other instances"

/* A measure lease: a block of instances on one shape, for one device. */
struct ks_measure_lease {
    int64_t lease, device, plan;
    int64_t ranking; /* its id in the store */
    const char *shape;
    int64_t seed;
    int64_t finals; /* if not 0, the entries meet in the finals of this number */
    /* What gives the right answer: KS_UNIT_REFERENCE, or the instance that is the anchor. */
    struct ks_entry reference;
    struct ks_artifact support; /* for a GPU */
    double timeout_s;
    double best_us, device_best_us; /* the shape's best on any device and on this one, or 0 */
    const struct ks_entry *entries;
    size_t entry_count;
};

/* Some of a lease's outcomes. It is sent again, in later sessions too, until its receipt comes. */
struct ks_results {
    int64_t serial;                                 /* counts a worker's results messages from 1 */
    int64_t lease, device, ranking, finals, anchor; /* as leased; anchor is reference.instance */
    const struct ks_outcome *outcomes;
    size_t outcome_count;
    bool last;             /* the lease is over; entries with no outcome go back */
    bool reference_failed; /* the last outcome is that of the reference or the anchor */
    const char *lost_blob; /* an artifact that was not to be had, or "" */
};

/* How a device did on a known-good kernel. */
struct ks_health {
    int64_t device;
    const char *fault; /* why it is unfit, or "" */
    bool suspect;      /* the fault puts its earlier results in doubt */
    double time_us;    /* 0 where times say nothing, as on a CPU */
};

struct ks_want {
    const char *blob;
    int64_t offset;
    bool
        is_complaint; /* no piece is wanted: the blob came damaged, so its sender should check it */
};

struct ks_chunk {
    const char *blob;
    int64_t offset;
    int64_t total;         /* the blob's size, or -1 if the sender does not have it */
    struct ks_bytes frame; /* up to KS_CHUNK_BYTES of it, as a checksummed Zstandard frame */
};

struct ks_beat {
    int64_t receipt; /* the results up to this serial are on disk */
};

/* The lease is no longer needed; if it has not begun, it is ended at once. */
struct ks_revoke {
    int64_t lease;
};

/* The body of KS_GOODBYE, KS_AGAIN, KS_NOTICE, KS_FINISH, KS_ASK_STATUS and KS_STATUS. */
struct ks_note {
    const char *text;
    bool failed;
};
#endif
