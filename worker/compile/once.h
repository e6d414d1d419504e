/* once.h - one unit through the cache and a compiler, waited for. */
#ifndef KS_COMPILE_ONCE_H
#define KS_COMPILE_ONCE_H
#include "record/record.h"
#include "util/error.h"

/* The artifact's texts are interned. A unit that does not compile is a failure, with its log. */
int ks_compile_once(const struct ks_spec *spec, const char *arch, int64_t unit,
                    struct ks_artifact *artifact, struct ks_error *err);
#endif
