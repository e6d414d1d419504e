/* problem_private.h - what the parts of a problem share. */
#ifndef KS_PROBLEM_PRIVATE_H
#define KS_PROBLEM_PRIVATE_H
#include "generator/family_private.h"

struct ks_problem {
    const struct ks_family *family;
    struct ks_problem_facts facts;
    struct ks_setting dims[KS_MAX_DIMS], named_dims[KS_MAX_DIMS];
    struct ks_value inputs[KS_SLOT_DIMS + KS_MAX_DIMS];
    char *label;
    enum { SHORTLIST_UNTRIED, SHORTLIST_BINDS, SHORTLIST_WAIVED } shortlist;
    struct ks_problem *baselines[KS_MAX_BASELINES]; /* each is made when it is first needed */
    struct ks_argument arguments[];                 /* those that do not vary with the instance */
};

/* The argument at `position`, for the instance whose values are in `variables`. */
int ks_problem_argument(const struct ks_problem *problem, size_t position,
                        struct ks_variables variables, struct ks_argument *argument,
                        struct ks_error *err);
#endif
