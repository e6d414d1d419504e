/* json_results.h - results and their sums, as the JSON format and the page have them. */
#ifndef KS_JSON_RESULTS_H
#define KS_JSON_RESULTS_H
#include "report/json_parts.h"
#include "report/weighted.h"

/* These two return NULL on failure. The second is ks_json_ranking, with the baselines' results. */
cJSON *ks_json_result(struct ks_store *store, const struct ks_ranked *ranked,
                      const struct ks_ranked_row *row, struct ks_error *err);
cJSON *ks_json_with_baselines(struct ks_store *store, const struct ks_ranked *ranked,
                              struct ks_error *err);

/* `sums` is of struct ks_weighted. */
cJSON *ks_json_weighted(const GPtrArray *sums);
#endif
