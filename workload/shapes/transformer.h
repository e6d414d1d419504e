/* transformer.h - a transformer's sizes, from a Hugging Face config.json. */
#ifndef KS_TRANSFORMER_H
#define KS_TRANSFORMER_H
#include "util/doc.h"

#define KS_MODEL_MAX_SIZE (1 << 20) /* so that a product of three has 64 bits */

/* 0 stands for a part that the model lacks. */
struct ks_transformer {
    const struct ks_node *root, *text; /* the whole config, and the map that has the sizes */
    long hidden, intermediate, layers, vocabulary;
    long heads, kv_heads, head_dim;
    long q_rank, kv_rank, nope_dim, rope_dim, v_dim; /* MLA */
    long experts, experts_per_token, expert_width, shared_width, expert_layers;
};

/* The config in a file, or in a folder's config.json. */
const struct ks_node *ks_transformer_config(struct ks_doc *doc, const char *path,
                                            struct ks_error *err);

int ks_transformer_read(const struct ks_node *config, struct ks_transformer *model,
                        struct ks_error *err);

/* A key's value beside the sizes, or else at the top. NULL if it is absent or null. */
const struct ks_node *ks_transformer_get(const struct ks_transformer *model, const char *key);

/* The KV heads of each of `tp` ranks, or 0 if the heads cannot be spread evenly. */
long ks_transformer_kv_heads(const struct ks_transformer *model, long tp);
#endif
