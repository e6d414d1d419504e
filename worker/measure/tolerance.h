/* tolerance.h - how far a right answer may be from the reference's. docs/measuring.md says why. */
#ifndef KS_TOLERANCE_H
#define KS_TOLERANCE_H
#include "generator/problem.h"

/* An element passes when its error is at most absolute + relative * |expected|. */
struct ks_tolerance {
    double absolute, relative;
};

/* For an output of this format whose elements have the root mean square `scale`. */
struct ks_tolerance ks_tolerance_for(const struct ks_problem_facts *problem,
                                     struct ks_format format, double scale);
#endif
