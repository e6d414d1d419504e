/* transformer.h - a transformer's sizes, from a Hugging Face config.json. */
#ifndef KS_TRANSFORMER_H
#define KS_TRANSFORMER_H
#include "util/doc.h"

#define KS_MODEL_MAX_SIZE (1 << 20) /* so that a product of three has 64 bits */

/* 0 stands for a part that the model lacks. */
struct ks_transformer {
    const struct ks_node *config; /* in normal form (model_config.h) */
    long hidden, intermediate, layers, vocabulary;
    long heads, kv_heads, head_dim;
    long q_rank, kv_rank, nope_dim, rope_dim, v_dim; /* MLA */
    long experts, experts_per_token, expert_width, shared_width, expert_layers;
    long attention_layers, window_layers, window; /* the second are among the first */
    long linear_key_heads, linear_key_dim, linear_value_heads, linear_value_dim; /* of the rest */
    bool has_gated_mlp, has_gated_attention;
};

int ks_transformer_read(struct ks_doc *doc, const struct ks_node *config,
                        struct ks_transformer *model, struct ks_error *err);

/* The KV heads of each of `tp` ranks, or 0 if the heads cannot be spread evenly. */
long ks_transformer_kv_heads(const struct ks_transformer *model, long tp);
#endif
