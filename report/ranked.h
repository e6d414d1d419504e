/* ranked.h - one ranking's results in the order of a report, with their ranks and ties. */
#ifndef KS_RANKED_H
#define KS_RANKED_H
#include <math.h>

#include "report/rates.h"
#include "report/subject.h"

struct ks_ranked_row {
    struct ks_measurement result; /* equal causes have the same address */
    int64_t rank;                 /* from 1; 0 for a failure, and in a shape that failed */
    int64_t tie_rank;             /* of the first of its group of ties; else its own */
    bool tied, finalist;
};

/* NAN for NULL. */
static inline double ks_ranked_time_us(const struct ks_ranked_row *row)
{
    return row ? row->result.outcome.timing.median_us : NAN;
}

/* Beside a call this short, one that met its deadline was not just slower: it hung. */
#define KS_QUICK_US 1000

struct ks_ranked {
    const ks_subject *subject;
    struct ks_ranked_row **rows; /* best first, then the failures by status and instance */
    size_t row_count;
    int64_t counts[KS_STATUS_COUNT];
    int64_t left_out; /* of the unsupported, those that the family kept from running */
    const struct ks_ranked_row *winner; /* or NULL */
    const char *provisional;            /* why the order may yet change, or NULL */
    /* Each baseline's best variant in the last finals, or why it was absent. They are not among
     * `rows` and have no rank; `tied` is with the winner. Their indexes are not of the space. */
    const struct ks_ranked_row *baselines[KS_MAX_BASELINES];
    size_t baseline_count;
    const struct ks_ranked_row *baseline; /* the fastest of those, if it met the winner; or NULL */
    char *baseline_name;
};

/* `subject` must outlive the result. */
struct ks_ranked *ks_ranked_load(struct ks_store *store, const ks_subject *subject,
                                 struct ks_error *err);
void ks_ranked_destroy(struct ks_ranked *ranked);
typedef struct ks_ranked ks_ranked;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_ranked, ks_ranked_destroy)

/* The baseline's time over the winner's, so above 1 where the winner is faster; or NAN. */
double ks_ranked_speedup(const struct ks_ranked *ranked);

/* How many share the first rank with the winner. */
static inline size_t ks_ranked_winner_ties(const struct ks_ranked *ranked)
{
    size_t count = 1;

    while (count < ranked->row_count && ranked->rows[count]->tie_rank == 1)
        count++;
    return count - 1;
}

/* All unknown for a failure. */
struct ks_rates ks_ranked_rates(const struct ks_ranked *ranked, const struct ks_ranked_row *row);

/* The width of a final ranking's winner's interval as a share of its median, if that is so wide
 * that the device must have been noisy or throttled. Otherwise 0. */
double ks_ranked_noise(const struct ks_ranked *ranked);

/* The instance's name, for g_free. */
char *ks_ranked_name(const struct ks_ranked *ranked, const struct ks_ranked_row *row);

/* The command that runs the row alone, for g_free; NULL in a replay. */
char *ks_ranked_reproduce(const struct ks_ranked *ranked, const struct ks_ranked_row *row);

/* The start of a failure's detail on one line, for g_free; "" if it adds nothing to the cause. */
char *ks_ranked_short_detail(const struct ks_ranked_row *row);
#endif
