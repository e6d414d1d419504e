/* plan_code.h - a family's constraints, arguments and launches as a `struct sweep` of
 * kernels/dispatch/tables.h. */
#ifndef KS_PLAN_CODE_H
#define KS_PLAN_CODE_H
#include "export/translation.h"
#include "generator/family.h"

/* Append the definition of `name`, and of what it needs. `varying` is as for a translation. Returns
 * the translation, which gives each instance's constants; or NULL. */
struct ks_translation *ks_plan_code(const struct ks_family *family, uint64_t varying,
                                    const char *name, GString *code, struct ks_error *err);
#endif
