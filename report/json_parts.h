/* json_parts.h - what the JSON and T4 formats are made of. */
#ifndef KS_JSON_PARTS_H
#define KS_JSON_PARTS_H
#include <cJSON.h>
#include <stdio.h>

#include "report/fields.h"

/* Integers are exact, and KS_NO_VALUE is null. */
cJSON *ks_json_value(struct ks_value value);

/* Names must outlive the object that gets them. Settings end early at a NULL name. */
void ks_json_add(cJSON *object, const char *name, cJSON *item);
cJSON *ks_json_add_settings(cJSON *object, const struct ks_setting *settings, size_t count);

cJSON *ks_json_fields(struct ks_fields fields);
cJSON *ks_json_counts(const int64_t *counts);
cJSON *ks_json_parameters(const struct ks_space *space, const struct ks_value *values);

cJSON *ks_json_campaign(const struct ks_stored_campaign *campaign); /* which may be NULL */

/* Its family, options and shape. The family must outlive the object. */
cJSON *ks_json_subject(const ks_subject *subject);

/* All but its results. */
cJSON *ks_json_ranking(const struct ks_ranked *ranked);

/* Each deletes `json`. One returns its text, for g_free, and the other an item that prints alike
 * and borrows no names. */
char *ks_json_print(cJSON *json);
cJSON *ks_json_freeze(cJSON *json);

/* Write an object's members without its braces, so that more can follow, and delete it. */
void ks_json_write_members(FILE *out, const char *before, cJSON *object, const char *after);
#endif
