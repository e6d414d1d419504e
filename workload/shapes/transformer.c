#include "workload/shapes/transformer.h"

#include "workload/shapes/sizes.h"

const struct ks_node *ks_transformer_config(struct ks_doc *doc, const char *path,
                                            struct ks_error *err)
{
    g_autofree char *inner = g_build_filename(path, "config.json", NULL);
    const struct ks_node *config =
        ks_doc_read(doc, g_file_test(path, G_FILE_TEST_IS_DIR) ? inner : path, err);

    if (!config && err)
        err->code = EINVAL;
    return config;
}

static const struct ks_node *get_set(const struct ks_node *map, const char *key)
{
    const struct ks_node *node = ks_node_get(map, key);

    return node && node->kind != KS_NODE_NULL ? node : NULL;
}

const struct ks_node *ks_transformer_get(const struct ks_transformer *model, const char *key)
{
    const struct ks_node *node = get_set(model->text, key);

    return node ? node : get_set(model->root, key);
}

/* Leaves `size` as it is if the key is not set. */
static int read_size(const struct ks_transformer *model, const char *key, long least, long *size,
                     struct ks_error *err)
{
    const struct ks_node *node = get_set(model->text, key);

    return node ? ks_size_read(node, key, least, KS_MODEL_MAX_SIZE, size, err) : 0;
}

static int count_expert_layers(struct ks_transformer *model, struct ks_error *err)
{
    const struct ks_node *dense = get_set(model->text, "mlp_only_layers");
    const struct ks_node *marks = get_set(model->text, "moe_layer_freq");
    bool has_marks = marks && marks->kind == KS_NODE_LIST;
    g_autofree bool *is_dense = g_new0(bool, model->layers + 1);
    long first = 0, period = 1, step = 1, number;

    if (read_size(model, "first_k_dense_replace", 0, &first, err) < 0 ||
        read_size(model, "decoder_sparse_step", 1, &step, err) < 0 ||
        read_size(model, "interleave_moe_layer_step", 1, &step, err) < 0 ||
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
    return size ? 0 : ks_node_fail(model->text, err, "the model's config needs '%s'", key);
}

int ks_transformer_read(const struct ks_node *config, struct ks_transformer *model,
                        struct ks_error *err)
{
    const struct ks_node *text = get_set(config, "text_config");
    long shared_experts = 0;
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
        {"num_local_experts", &model->experts},
        {"n_routed_experts", &model->experts},
        {"num_experts", &model->experts},
        {"num_experts_per_tok", &model->experts_per_token},
        {"moe_intermediate_size", &model->expert_width},
        {"n_shared_experts", &shared_experts},
        {"shared_expert_intermediate_size", &model->shared_width},
    };

    *model = (struct ks_transformer){.root = config, .text = text ? text : config};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (read_size(model, keys[i].key, 0, keys[i].size, err) < 0)
            return -1;
    if (require(model, "hidden_size", model->hidden, err) < 0 ||
        require(model, "num_attention_heads", model->heads, err) < 0 ||
        (model->kv_rank && (require(model, "qk_nope_head_dim", model->nope_dim, err) < 0 ||
                            require(model, "qk_rope_head_dim", model->rope_dim, err) < 0 ||
                            require(model, "v_head_dim", model->v_dim, err) < 0)))
        return -1;
    if (!model->kv_heads)
        model->kv_heads = model->heads;
    if (model->kv_rank)
        model->head_dim = model->v_dim;
    else if (!model->head_dim && model->hidden % model->heads == 0)
        model->head_dim = model->hidden / model->heads;
    if (require(model, "head_dim", model->head_dim, err) < 0)
        return -1;
    if (!model->experts)
        return 0;
    if (!model->expert_width)
        model->expert_width = model->intermediate;
    if (!model->shared_width)
        model->shared_width = shared_experts * model->expert_width;
    if (require(model, "num_experts_per_tok", model->experts_per_token, err) < 0 ||
        require(model, "moe_intermediate_size", model->expert_width, err) < 0)
        return -1;
    return count_expert_layers(model, err);
}

long ks_transformer_kv_heads(const struct ks_transformer *model, long tp)
{
    if (model->heads % tp || (model->kv_heads % tp && tp % model->kv_heads))
        return 0;
    return MAX(1, model->kv_heads / tp);
}
