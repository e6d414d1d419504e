/* includes.h - the files that a source includes, found without a compiler. */
#ifndef KS_INCLUDES_H
#define KS_INCLUDES_H
#include <glib.h>

#include "record/record.h"
#include "util/error.h"
#include "util/hash.h"

/* The names in a source's #include lines, quoted or angled and under any condition, in order. The
 * array owns them. Absolute ones are left out. */
GPtrArray *ks_includes_scan(struct ks_bytes source);

/* Hash the name and content of every header that the spec's files reach, under any condition, in
 * the absolute folders among `include` (NULL-terminated). The hash is "" if there is no such
 * folder. A folder that does not exist is an error. */
int ks_includes_hash_outside(const struct ks_spec *spec, const char *const *include,
                             struct ks_hash *hash, struct ks_error *err);
#endif
