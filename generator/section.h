/* section.h - all that a family says about one back end, as one map. */
#ifndef KS_SECTION_H
#define KS_SECTION_H
#include "generator/target.h"
#include "util/doc.h"

/* `family` is in normal form (schema.h). `section` is set to NULL if the family has no source for
 * the back end. Otherwise it has `source` and `artifact`, and a `launch` only for a module. */
int ks_section_resolve(struct ks_doc *doc, const struct ks_node *family, enum ks_backend backend,
                       struct ks_node **section, struct ks_error *err);

/* Whether a baseline's source is in a language for the back end. On a GPU, the host's will do. */
int ks_section_check_library(const struct ks_node *source, enum ks_backend backend,
                             struct ks_error *err);
#endif
