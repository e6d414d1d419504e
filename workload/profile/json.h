/* json.h - JSON with AutoKernel's indentation and numbers, which cJSON cannot print.
 *
 * Each function adds one value, under `key` in a map; `key` is NULL elsewhere. */
#ifndef KS_PROFILE_JSON_H
#define KS_PROFILE_JSON_H
#include <yajl/yajl_gen.h>

#include "workload/profile/rules.h"

/* Opens the outermost map. `indent` must outlive the writer. */
yajl_gen ks_writer_open(const char *indent);

/* Closes it, frees the writer and returns the text, for g_free. */
char *ks_writer_close(yajl_gen json);

/* yajl_gen_map_close and yajl_gen_array_close end these. */
void ks_put_map(yajl_gen json, const char *key);
void ks_put_list(yajl_gen json, const char *key);

/* NULL is null. */
void ks_put_text(yajl_gen json, const char *key, const char *text);
void ks_put_integer(yajl_gen json, const char *key, int64_t integer);
void ks_put_value(yajl_gen json, const char *key, struct ks_value value);

/* Rounded, without trailing zeros but the first decimal. NAN is null. */
void ks_put_real(yajl_gen json, const char *key, double real, int places);

/* The sizes that must be stated, by the family's names or AutoKernel's; {} with no shape. */
void ks_put_shape(yajl_gen json, const char *key, const struct ks_operation *operation,
                  bool uses_aliases);

/* Several values: `shape`, `dtype` and each option that is known. */
void ks_put_operation(yajl_gen json, const struct ks_operation *operation);
#endif
