/* model_config.h - a Hugging Face config.json in one spelling, by kernels/workload/models.yaml. */
#ifndef KS_MODEL_CONFIG_H
#define KS_MODEL_CONFIG_H
#include "util/doc.h"

/* The config in a file, or in a folder's config.json. Errors are EINVAL. */
const struct ks_node *ks_model_config_read(struct ks_doc *doc, const char *path,
                                           struct ks_error *err);

/* One map with the language model's keys under their usual names, its architecture's defaults, and
 * no nulls. Its key `gaps` lists what the config has that is not modelled, each as a sentence. */
const struct ks_node *ks_model_config_normalize(struct ks_doc *doc, const struct ks_node *config,
                                                struct ks_error *err);

/* Whether the key is set to anything but `false`. */
bool ks_model_config_has(const struct ks_node *config, const char *key);
#endif
