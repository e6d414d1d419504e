/* translation.h - expressions as C, for kernels/dispatch/value.h.
 *
 * Only what depends on the inputs that vary becomes code. Every other part becomes a numbered
 * constant, which is worked out here for each instance, so that one text serves all of them. */
#ifndef KS_TRANSLATION_H
#define KS_TRANSLATION_H
#include "generator/expr.h"

struct ks_translation;

/* `varying` has a bit for each input slot that does; the slots are those of generator/argument.h.
 * Functions whose names begin with `prefix` are appended to `definitions`. */
struct ks_translation *ks_translation_create(uint64_t varying, const char *prefix,
                                             GString *definitions);
void ks_translation_destroy(struct ks_translation *translation);
typedef struct ks_translation ks_translation;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_translation, ks_translation_destroy)

/* Append an expression of C that gives the `value` in the frame `f`. */
void ks_translate(struct ks_translation *translation, const struct ks_expr *expr, GString *code);

/* Fails if an expression so far made a string of a varying input, which C is not asked to do. */
int ks_translation_check(const struct ks_translation *translation, struct ks_error *err);

/* Append the constants of all expressions so far, as an array. `variables` has all that is fixed.
 */
void ks_translation_constants(const struct ks_translation *translation,
                              struct ks_variables variables, GString *code);
#endif
