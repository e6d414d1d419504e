/* json_file.h - the JSON that other tuners leave behind. */
#ifndef KS_JSON_FILE_H
#define KS_JSON_FILE_H
#include <cJSON.h>
#include <glib.h>

#include "util/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* The file may be gzipped, hold Python's NaN and Infinity (read as strings), or be a Kernel Tuner
 * cache that was never closed. Every failure is EINVAL. */
cJSON *ks_json_file_read(const char *path, struct ks_error *err);
#endif
