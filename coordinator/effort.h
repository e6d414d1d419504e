/* effort.h - a guess at how long a unit takes to compile, learned from those that have been. */
#ifndef KS_EFFORT_H
#define KS_EFFORT_H
#include "generator/space.h"

struct ks_effort;

/* `space` must outlive the result. */
struct ks_effort *ks_effort_create(const struct ks_space *space);
void ks_effort_destroy(struct ks_effort *effort);

/* Returns whether the guesses have changed, which happens ever more rarely. */
bool ks_effort_learn(struct ks_effort *effort, int64_t unit, double compile_s);

/* Higher for a unit that should take longer; the scale means nothing. */
double ks_effort_guess(const struct ks_effort *effort, int64_t unit);
#endif
