/* verify.h - the right answer, and whether an instance gives it. */
#ifndef KS_VERIFY_H
#define KS_VERIFY_H
#include "worker/measure/entrant.h"

/* Draw inputs from `seed`, and keep what `reference` makes of them as its rig's answer. */
int ks_verify_set_answer(struct ks_entrant *reference, uint64_t seed, struct ks_verdict *verdict);

/* Call the instance on poisoned outputs; compare them, and see that all else is untouched. What
 * it damaged is mended, unless that is the answer itself: then the rig no longer has one. */
int ks_verify(struct ks_entrant *entrant, struct ks_verdict *verdict);
#endif
