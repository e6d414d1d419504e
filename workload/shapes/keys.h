/* keys.h - refusing a misspelt key. */
#ifndef KS_KEYS_H
#define KS_KEYS_H
#include "util/doc.h"

/* `map` with its keys spelt as the `known` ones, which spaces set apart, and without those that
 * have no value. Any other key is an error. */
const struct ks_node *ks_known_keys(struct ks_doc *doc, const struct ks_node *map,
                                    const char *known, struct ks_error *err);
#endif
