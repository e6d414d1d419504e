/* rules.h - a space with no kernel: what a family's `parameters`, `let`, `macros` and `constraints`
 * say, for generators that write their instances out as text (template.h). */
#ifndef KS_RULES_H
#define KS_RULES_H
#include "generator/expr.h"
#include "generator/family.h"

struct ks_rules {
    struct ks_doc *doc;
    struct ks_scope *scope; /* parameter n of the space is in slot n */
    struct ks_space *space;
};

/* `layers` are maps, ended by NULL, that are laid over each other as a family's sections are; their
 * other keys are passed over. They must outlive the result. `constants` are more names for the
 * expressions, ended by a NULL name. */
struct ks_rules *ks_rules_open(const struct ks_node *const *layers,
                               const struct ks_setting *constants, struct ks_error *err);
void ks_rules_destroy(struct ks_rules *rules);
typedef struct ks_rules ks_rules;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_rules, ks_rules_destroy)
#endif
