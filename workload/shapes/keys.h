/* keys.h - refusing a misspelt key. */
#ifndef KS_KEYS_H
#define KS_KEYS_H
#include "util/doc.h"

/* Fail unless `map` is a map with only the `known` keys, which spaces set apart. */
int ks_check_keys(struct ks_doc *doc, const struct ks_node *map, const char *known,
                  struct ks_error *err);
#endif
