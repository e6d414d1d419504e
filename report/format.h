/* format.h - what a report's format implements, and what it is given. */
#ifndef KS_REPORT_FORMAT_H
#define KS_REPORT_FORMAT_H
#include "report/ranked.h"
#include "report/report.h"
#include "report/weighted.h"

struct ks_report {
    struct ks_store *store;
    const struct ks_report_options *options;
    FILE *out;                                 /* a format need not check its writes */
    const struct ks_stored_campaign *campaign; /* NULL if the store has none */
    const char *other_campaigns;               /* in words; "" if there are none */
    /* Of the rankings written so far. */
    struct ks_report_summary summary;
    int64_t counts[KS_STATUS_COUNT], left_out;
    GPtrArray *weighted; /* of struct ks_weighted, one for each model; added up before `end` */
    void *state;         /* the format's own */
};

/* The hooks are called in this order. Only `ranking` is required. */
struct ks_report_format {
    const char *name;
    void *(*create_state)(void);
    /* For each ranking before anything is written. */
    void (*survey)(struct ks_report *report, const ks_subject *subject);
    void (*begin)(struct ks_report *report);
    int (*ranking)(struct ks_report *report, const struct ks_ranked *ranked, struct ks_error *err);
    void (*end)(struct ks_report *report);
    void (*destroy_state)(void *state); /* also after a failure */
};

extern const struct ks_report_format ks_report_text, ks_report_json, ks_report_csv, ks_report_html,
    ks_report_t4;
#endif
