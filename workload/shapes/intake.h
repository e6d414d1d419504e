/* intake.h - taking a source's shapes into a sweep: those that its family computes, and no other.
 */
#ifndef KS_INTAKE_H
#define KS_INTAKE_H
#include "generator/campaign.h"
#include "generator/value.h"
#include "util/doc.h"

#define KS_OFFER_MAX_FACTS 40

/* A dimension, or a property such as `dtype`. */
struct ks_fact {
    const char *name;
    struct ks_value value;
    bool is_usual; /* so a family that has no such name computes the same, as for a batch of 1 */
};

struct ks_shape_offer {
    const char *family; /* NULL if the user has said what the dimensions are */
    double calls;
    struct ks_fact facts[KS_OFFER_MAX_FACTS];
    size_t count;
};

void ks_offer_add(struct ks_shape_offer *offer, const char *name, struct ks_value value,
                  bool is_usual);

/* Likewise, knowing that a batch of 1 is usual, and a v_dim that equals the head_dim before it. */
void ks_offer_add_dim(struct ks_shape_offer *offer, const char *name, struct ks_value value);

struct ks_intake {
    const struct ks_shape_request *request;
    struct ks_node *shapes; /* the list that is added to */
    GPtrArray *notes;
    double weight; /* the entry's own, which multiplies each shape's calls */
    size_t taken, left_out;
    GString *reasons; /* the first few */
};

/* Whether the sweep's family computes what a source calls `offered`. */
bool ks_intake_takes(const struct ks_intake *intake, const char *offered);

/* The entry's own `dtype` and `layout` replace the offer's. */
void ks_intake_offer(struct ks_intake *intake, const struct ks_shape_offer *offer);

/* Note what was left out, and free `reasons`. Fails if nothing was taken. */
int ks_intake_finish(struct ks_intake *intake, struct ks_error *err);
#endif
