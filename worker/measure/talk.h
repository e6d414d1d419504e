/* talk.h - what a worker and its runners say to each other. */
#ifndef KS_TALK_H
#define KS_TALK_H
#include "proto/message.h"

enum ks_talk {
    KS_TALK_START,   /* to the runner: struct ks_start */
    KS_TALK_PLAN,    /* to the runner: struct ks_plan_notice */
    KS_TALK_MEASURE, /* to the runner: struct ks_measure_lease */
    KS_TALK_FOUND,   /* struct ks_found */
    KS_TALK_HEALTH,  /* struct ks_health */
    KS_TALK_RESULTS, /* struct ks_results, with only the outcomes and how the lease ended */
    KS_TALK_COUNT
};

struct ks_start {
    const char *backend;
    int64_t device; /* to take up; or -1 to list the devices and end */
};

struct ks_found {
    const struct ks_device_info *devices;
    size_t device_count;
    const char *problem; /* why there are none */
    bool broken;         /* the runtime is there, but fails */
};

GBytes *ks_talk_encode(enum ks_talk kind, const void *body);
struct ks_message *ks_talk_decode(const void *data, size_t size);
const struct ks_layout *ks_talk_layout(enum ks_talk kind);
#endif
