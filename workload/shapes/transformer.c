#include "workload/shapes/transformer.h"

#include <string.h>

#include "workload/shapes/model_config.h"
#include "workload/shapes/sizes.h"

/* Leaves `size` as it is if the key is not set. */
static int read_size(const struct ks_transformer *model, const char *key, long least, long *size,
                     struct ks_error *err)
{
    const struct ks_node *node = ks_node_get(model->config, key);

    return node ? ks_size_read(node, key, least, KS_MODEL_MAX_SIZE, size, err) : 0;
}

/* How many of the model's layers a list of their kinds gives a name that holds `word`. */
static long count_layers(const struct ks_transformer *model, const struct ks_node *kinds,
                         const char *word)
{
    long count = 0;

    for (size_t i = 0; i < MIN(kinds->count, (size_t)model->layers); i++)
        count += strstr(kinds->items[i]->text, word) != NULL;
    return count;
}

static int count_attention_layers(struct ks_transformer *model, struct ks_error *err)
{
    const struct ks_node *kinds = ks_node_get(model->config, "layer_types");
    long interval = 1;

    if (ks_node_count(kinds)) {
        model->attention_layers = count_layers(model, kinds, "attention") -
                                  count_layers(model, kinds, "linear_attention");
        model->window_layers = model->window ? count_layers(model, kinds, "sliding_attention") : 0;
        return 0;
    }
    if (read_size(model, "full_attention_interval", 1, &interval, err) < 0)
        return -1;
    model->window_layers = model->window ? model->layers - model->layers / interval : 0;
    model->attention_layers = model->layers / interval + model->window_layers;
    return 0;
}

static int count_expert_layers(struct ks_transformer *model, struct ks_error *err)
{
    const struct ks_node *kinds = ks_node_get(model->config, "mlp_layer_types");
    const struct ks_node *dense = ks_node_get(model->config, "mlp_only_layers");
    const struct ks_node *marks = ks_node_get(model->config, "moe_layer_freq");
    bool has_marks = marks && marks->kind == KS_NODE_LIST;
    g_autofree bool *is_dense = g_new0(bool, model->layers + 1);
    long first = 0, period = 1, step = 1, number;

    if (ks_node_count(kinds)) {
        model->expert_layers = count_layers(model, kinds, "sparse");
        return 0;
    }
    if (read_size(model, "first_k_dense_replace", 0, &first, err) < 0 ||
        read_size(model, "decoder_sparse_step", 1, &step, err) < 0 ||
        (!has_marks && read_size(model, "moe_layer_freq", 1, &period, err) < 0))
        return -1;
    for (size_t i = 0; i < ks_node_count(dense); i++) {
        if (ks_size_read(dense->items[i], "a layer", 0, KS_MODEL_MAX_SIZE, &number, err) < 0)
            return -1;
        is_dense[MIN(number, model->layers)] = true;
    }
    for (long i = first; i < model->layers; i++) {
        number = 1;
        if (has_marks && (size_t)i < marks->count &&
            ks_size_read(marks->items[i], "moe_layer_freq", 0, 1, &number, err) < 0)
            return -1;
        model->expert_layers += number && !is_dense[i] && i % period == 0 && (i + 1) % step == 0;
    }
    return 0;
}

static int require(const struct ks_transformer *model, const char *key, long size,
                   struct ks_error *err)
{
    return size ? 0 : ks_node_fail(model->config, err, "the model's config needs '%s'", key);
}

static int complete_attention(struct ks_transformer *model, struct ks_error *err)
{
    if (require(model, "num_attention_heads", model->heads, err) < 0 ||
        (model->kv_rank && (require(model, "qk_nope_head_dim", model->nope_dim, err) < 0 ||
                            require(model, "qk_rope_head_dim", model->rope_dim, err) < 0 ||
                            require(model, "v_head_dim", model->v_dim, err) < 0)))
        return -1;
    if (model->linear_value_heads &&
        (require(model, "linear_num_key_heads", model->linear_key_heads, err) < 0 ||
         require(model, "linear_key_head_dim", model->linear_key_dim, err) < 0 ||
         require(model, "linear_value_head_dim", model->linear_value_dim, err) < 0))
        return -1;
    if (!model->kv_heads)
        model->kv_heads = model->heads;
    if (model->kv_rank)
        model->head_dim = model->v_dim;
    else if (!model->head_dim && model->hidden % model->heads == 0)
        model->head_dim = model->hidden / model->heads;
    if (ks_node_get(model->config, "use_sliding_window") &&
        !ks_model_config_has(model->config, "use_sliding_window"))
        model->window = 0;
    return require(model, "head_dim", model->head_dim, err) < 0
               ? -1
               : count_attention_layers(model, err);
}

static int complete_experts(struct ks_transformer *model, struct ks_error *err)
{
    long shared_experts = 0;

    if (!model->expert_width)
        model->expert_width = model->intermediate;
    if (require(model, "num_experts_per_tok", model->experts_per_token, err) < 0 ||
        require(model, "moe_intermediate_size", model->expert_width, err) < 0 ||
        read_size(model, "n_shared_experts", 0, &shared_experts, err) < 0 ||
        read_size(model, "dense_intermediate_size", 0, &model->intermediate, err) < 0)
        return -1;
    if (!model->shared_width)
        model->shared_width = shared_experts * model->expert_width;
    return count_expert_layers(model, err);
}

int ks_transformer_read(struct ks_doc *doc, const struct ks_node *config,
                        struct ks_transformer *model, struct ks_error *err)
{
    const struct {
        const char *key;
        long *size;
    } keys[] = {
        {"hidden_size", &model->hidden},
        {"intermediate_size", &model->intermediate},
        {"num_hidden_layers", &model->layers},
        {"vocab_size", &model->vocabulary},
        {"num_attention_heads", &model->heads},
        {"num_key_value_heads", &model->kv_heads},
        {"head_dim", &model->head_dim},
        {"q_lora_rank", &model->q_rank},
        {"kv_lora_rank", &model->kv_rank},
        {"qk_nope_head_dim", &model->nope_dim},
        {"qk_rope_head_dim", &model->rope_dim},
        {"v_head_dim", &model->v_dim},
        {"num_experts", &model->experts},
        {"num_experts_per_tok", &model->experts_per_token},
        {"moe_intermediate_size", &model->expert_width},
        {"shared_expert_intermediate_size", &model->shared_width},
        {"linear_num_key_heads", &model->linear_key_heads},
        {"linear_key_head_dim", &model->linear_key_dim},
        {"linear_num_value_heads", &model->linear_value_heads},
        {"linear_value_head_dim", &model->linear_value_dim},
        {"sliding_window", &model->window},
    };

    if (!(config = ks_model_config_normalize(doc, config, err)))
        return -1;
    *model = (struct ks_transformer){
        config, .has_gated_attention = ks_model_config_has(config, "attn_output_gate"),
        .has_gated_mlp =
            !ks_node_get(config, "gated_mlp") || ks_model_config_has(config, "gated_mlp")};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (read_size(model, keys[i].key, 0, keys[i].size, err) < 0)
            return -1;
    if (require(model, "hidden_size", model->hidden, err) < 0 || complete_attention(model, err) < 0)
        return -1;
    /* Experts that are counted under an unknown key must not pass for a dense MLP. */
    if (model->expert_width && !ks_node_get(config, "num_experts"))
        return require(model, "num_experts", 0, err);
    return model->experts ? complete_experts(model, err) : 0;
}

long ks_transformer_kv_heads(const struct ks_transformer *model, long tp)
{
    if (model->heads % tp || (model->kv_heads % tp && tp % model->kv_heads))
        return 0;
    return MAX(1, model->kv_heads / tp);
}
