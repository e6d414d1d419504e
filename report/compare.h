/* compare.h - what got faster, slower or broken between two runs. docs/compare.md has the rules. */
#ifndef KS_COMPARE_H
#define KS_COMPARE_H
#include <cJSON.h>
#include <stdio.h>

#include "report/differences.h"
#include "report/subject.h"

enum { KS_BEFORE, KS_AFTER, KS_SIDES };

/* In the order of a text report. */
enum ks_change {
    KS_CHANGE_LOST, /* it had a winner, and now has none */
    KS_CHANGE_SLOWER,
    KS_CHANGE_FASTER,
    KS_CHANGE_MENDED,
    KS_CHANGE_SAME,
    KS_CHANGE_NO_WINNER, /* on either side */
    KS_CHANGE_REMOVED,
    KS_CHANGE_ADDED,
    KS_CHANGE_COUNT
};

const char *ks_change_name(enum ks_change change);

/* An instance that passed before, and no longer does. */
struct ks_broken {
    char *name, *cause, *reproduce;
    int64_t status;
};

struct ks_compared_side {
    bool is_present, is_provisional;
    char *winner; /* or NULL */
    struct ks_timing timing;
};

/* A ratio of two times, less one, and the noise's limit for it. NAN without both times. */
struct ks_judgement {
    enum ks_change change;
    double share, limit;
};

struct ks_compared {
    char *title;
    cJSON *subject; /* its family, options and shape */
    const struct ks_model *model;
    double weight;
    struct ks_compared_side sides[KS_SIDES];
    struct ks_judgement judgement;
    GPtrArray *broken; /* of struct ks_broken */
};

/* Weight times time, over a model's shapes that have a winner on both sides. */
struct ks_compared_total {
    const struct ks_model *model;
    size_t shapes;
    double total_us[KS_SIDES];
    struct ks_judgement judgement;
};

struct ks_comparison {
    struct ks_store *stores[KS_SIDES];
    struct ks_subjects *subjects[KS_SIDES];
    struct ks_stored_campaign campaigns[KS_SIDES];
    GPtrArray *shapes; /* of struct ks_compared */
    GArray *totals;    /* of struct ks_compared_total, for each model */
    struct ks_differences *differences;
    int64_t counts[KS_CHANGE_COUNT], broken;
    bool has_regression;
};

/* A campaign of 0 is its store's latest, and `noise` is as KS_USUAL_NOISE. The stores must outlive
 * the result. EINVAL if the two have no shape in common. */
struct ks_comparison *ks_compare(struct ks_store *const stores[KS_SIDES],
                                 const int64_t campaigns[KS_SIDES], double noise,
                                 struct ks_error *err);
void ks_comparison_destroy(struct ks_comparison *comparison);
typedef struct ks_comparison ks_comparison;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_comparison, ks_comparison_destroy)

/* The last step of ks_compare: the judgements, totals and counts. */
void ks_comparison_judge(struct ks_comparison *comparison, double noise);

void ks_comparison_write_text(const struct ks_comparison *comparison, FILE *out);
void ks_comparison_write_json(const struct ks_comparison *comparison, FILE *out);
#endif
