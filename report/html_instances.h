/* html_instances.h - the instances that a sweep's rankings hold, each described once in the page.
 */
#ifndef KS_HTML_INSTANCES_H
#define KS_HTML_INSTANCES_H
#include "report/html_block.h"

struct ks_html_instances;

struct ks_html_instances *ks_html_instances_create(void);
void ks_html_instances_destroy(struct ks_html_instances *instances);

/* Number those of the ranking's instances that are new, from 0 on. All rankings must be of one
 * sweep and device model. */
void ks_html_instances_add(struct ks_html_instances *instances, const struct ks_ranked *ranked);
size_t ks_html_instances_number(const struct ks_html_instances *instances, int64_t instance);

/* In the order of their numbers: `places`, a column for each parameter with its value's position;
 * and the names, as lines of `endings` that follow `kept` characters of the name before. */
cJSON *ks_html_instances_finish(struct ks_html_instances *instances);
#endif
