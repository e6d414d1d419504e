/* html_sweep.h - what the page says of a sweep on a device model: its space, and its provenance. */
#ifndef KS_HTML_SWEEP_H
#define KS_HTML_SWEEP_H
#include "report/html_rows.h"

/* NULL on failure. */
cJSON *ks_html_sweep(struct ks_store *store, const ks_subject *subject, struct ks_error *err);

/* With its devices. NULL on failure. */
cJSON *ks_html_model(struct ks_store *store, const ks_subject *subject, struct ks_error *err);

/* Columns of who built each unit, when, and in how much CPU time. NULL on failure. */
cJSON *ks_html_builds(struct ks_store *store, const ks_subject *subject,
                      struct ks_html_texts *workers, struct ks_error *err);
#endif
