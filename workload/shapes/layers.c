#include "workload/shapes/layers.h"

#include <string.h>

#include "util/intern.h"
#include "workload/shapes/model_config.h"
#include "workload/shapes/notes.h"
#include "workload/shapes/transformer.h"

#define VOCABULARY_PADDING 64

struct rank {
    struct ks_transformer model;
    const struct ks_serving *serving;
    const char *dtype, *projection_dtype;
    long heads, kv_heads, tokens;
    struct ks_shape_list *list;
    struct ks_error *err;
    bool has_failed;
};

static long divide_up(long a, long b)
{
    return (a + b - 1) / b;
}

static void add(struct rank *rank, struct ks_listed_shape shape)
{
    if (shape.weight && !rank->has_failed)
        rank->has_failed = ks_shape_list_add(rank->list, shape, rank->err) < 0;
}

/* A projection for each of `layers` layers, as yet for all the step's tokens. */
static struct ks_listed_shape linear(const struct rank *rank, const char *op, long n, long k,
                                     long layers)
{
    return (struct ks_listed_shape){
        &ks_gemm_kind, {1, rank->tokens, n, k}, layers, op, rank->projection_dtype, "rcr"};
}

static void add_projection(struct rank *rank, const char *op, long n, long k)
{
    add(rank, linear(rank, op, n, k, rank->model.attention_layers));
}

/* Quantised checkpoints leave the router and the head as they were. */
static void add_unquantised(struct rank *rank, const char *op, long n, long layers)
{
    struct ks_listed_shape shape = linear(rank, op, n, rank->model.hidden, layers);

    shape.dtype = rank->dtype;
    add(rank, shape);
}

static void add_grouped_projections(struct rank *rank)
{
    const struct ks_transformer *model = &rank->model;
    long q = rank->heads * model->head_dim, kv = rank->kv_heads * model->head_dim;
    long q_and_gate = model->has_gated_attention ? 2 * q : q;

    if (rank->serving->is_unfused) {
        add_projection(rank, "q", q_and_gate, model->hidden);
        add(rank, linear(rank, "k_or_v", kv, model->hidden, 2 * model->attention_layers));
    } else {
        add_projection(rank, "qkv", q_and_gate + 2 * kv, model->hidden);
    }
    add_projection(rank, "o", model->hidden, q);
}

static void add_latent_projections(struct rank *rank)
{
    const struct ks_transformer *model = &rank->model;
    long q = rank->heads * (model->nope_dim + model->rope_dim);
    long latent = model->kv_rank + model->rope_dim;

    if (model->q_rank && !rank->serving->is_unfused) {
        add_projection(rank, "qkv_a", model->q_rank + latent, model->hidden);
    } else {
        add_projection(rank, model->q_rank ? "q_a" : "q", model->q_rank ? model->q_rank : q,
                       model->hidden);
        add_projection(rank, "kv_a", latent, model->hidden);
    }
    if (model->q_rank)
        add_projection(rank, "q_b", q, model->q_rank);
    add_projection(rank, "kv_b", rank->heads * (model->nope_dim + model->v_dim), model->kv_rank);
    add_projection(rank, "o", model->hidden, rank->heads * model->v_dim);
}

/* Of Gated DeltaNet, the linear attention of Qwen's hybrid models. */
static void add_linear_projections(struct rank *rank)
{
    const struct ks_transformer *model = &rank->model;
    long tp = rank->serving->tp, layers = model->layers - model->attention_layers;
    long key = model->linear_key_heads / tp * model->linear_key_dim;
    long value = model->linear_value_heads / tp * model->linear_value_dim;

    if (!value)
        return;
    add(rank, linear(rank, "linear_qkvz", 2 * key + 2 * value, model->hidden, layers));
    add_unquantised(rank, "linear_ba", 2 * model->linear_value_heads / tp, layers);
    add(rank, linear(rank, "linear_o", model->hidden, value, layers));
}

static void add_mlp(struct rank *rank, const char *prefix, long width, long layers, long batch,
                    long rows)
{
    bool is_unfused = rank->serving->is_unfused, is_gated = rank->model.has_gated_mlp;
    struct ks_listed_shape shapes[] = {
        !is_gated    ? linear(rank, "up", width, rank->model.hidden, layers)
        : is_unfused ? linear(rank, "gate_or_up", width, rank->model.hidden, 2 * layers)
                     : linear(rank, "gate_up", 2 * width, rank->model.hidden, layers),
        linear(rank, "down", rank->model.hidden, width, layers)};

    if (width && is_gated && rank->serving->has_whole_mlps) {
        add(rank, (struct ks_listed_shape){&ks_mlp_kind,
                                           {rows, rank->model.hidden, width},
                                           layers * batch,
                                           "mlp",
                                           rank->projection_dtype});
        return;
    }
    for (size_t i = 0; width && i < G_N_ELEMENTS(shapes); i++) {
        g_autofree char *op = g_strconcat(prefix, shapes[i].op, NULL);

        shapes[i].op = ks_intern(op);
        shapes[i].dims[0] = batch;
        shapes[i].dims[1] = rows;
        add(rank, shapes[i]);
    }
}

static void add_experts(struct rank *rank)
{
    const struct ks_transformer *model = &rank->model;
    long tp = rank->serving->tp, ep = rank->serving->is_expert_parallel ? tp : 1;

    add_unquantised(rank, "router", model->experts, model->expert_layers);
    add_mlp(rank, "expert_", model->expert_width * ep / tp, model->expert_layers,
            model->experts / ep,
            divide_up(rank->tokens * model->experts_per_token, model->experts));
    add_mlp(rank, "shared_", model->shared_width / tp, model->expert_layers, 1, rank->tokens);
}

static void add_attention(struct rank *rank)
{
    const struct ks_transformer *model = &rank->model;
    bool is_decode = rank->tokens <= KS_MAX_DECODE_TOKENS;
    long kv_heads = rank->kv_heads, qk = model->head_dim, v = model->head_dim;
    const char *op = is_decode ? "gqa_decode" : "gqa_prefill";

    /* Decoding attends to the latent vectors themselves. */
    if (model->kv_rank) {
        op = is_decode ? "mla_decode" : "mla_prefill";
        kv_heads = is_decode ? 1 : rank->heads;
        qk = (is_decode ? model->kv_rank : model->nope_dim) + model->rope_dim;
        v = is_decode ? model->kv_rank : model->v_dim;
    }

    long context = rank->serving->context;
    long window_layers = is_decode && model->window < context ? model->window_layers : 0;
    if (window_layers)
        add(rank,
            (struct ks_listed_shape){&ks_attention_kind,
                                     {rank->tokens, rank->heads, kv_heads, 1, model->window, qk, v},
                                     window_layers,
                                     "window_decode",
                                     rank->dtype});
    add(rank, (struct ks_listed_shape){&ks_attention_kind,
                                       {is_decode ? rank->tokens : 1, rank->heads, kv_heads,
                                        is_decode ? 1 : rank->tokens,
                                        is_decode ? context : rank->tokens, qk, v},
                                       model->attention_layers - window_layers,
                                       op,
                                       rank->dtype});
}

static void add_step(struct rank *rank)
{
    const struct ks_transformer *model = &rank->model;
    long tp = rank->serving->tp;
    long vocabulary = divide_up(model->vocabulary, VOCABULARY_PADDING) * VOCABULARY_PADDING;

    if (model->kv_rank)
        add_latent_projections(rank);
    else
        add_grouped_projections(rank);
    add_linear_projections(rank);
    add_mlp(rank, "", model->intermediate / tp, model->layers - model->expert_layers, 1,
            rank->tokens);
    if (model->expert_layers)
        add_experts(rank);
    add_unquantised(rank, "lm_head", divide_up(vocabulary, tp), vocabulary > 0);
    add_attention(rank);
}

static int split(struct rank *rank)
{
    const struct ks_transformer *model = &rank->model;
    bool has_experts = model->expert_layers, is_whole = rank->serving->is_expert_parallel;
    long tp = rank->serving->tp;
    const struct {
        const char *what;
        long size;
    } parts[] = {
        {"num_attention_heads", model->heads},
        {"linear_num_key_heads", model->linear_key_heads},
        {"linear_num_value_heads", model->linear_value_heads},
        {"intermediate_size", model->expert_layers < model->layers ? model->intermediate : 0},
        {"the number of experts", has_experts && is_whole ? model->experts : 0},
        {"an expert's width", has_experts && !is_whole ? model->expert_width : 0},
        {"the shared experts' width", has_experts ? model->shared_width : 0},
    };

    if (!model->layers || (!model->intermediate && model->expert_layers < model->layers))
        return ks_node_fail(model->config, rank->err, "the model's config needs '%s'",
                            model->layers ? "intermediate_size" : "num_hidden_layers");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i].size % tp)
            return ks_node_fail(model->config, rank->err, "tp %ld does not divide %s, which is %ld",
                                tp, parts[i].what, parts[i].size);
    rank->heads = model->heads / tp;
    rank->kv_heads = ks_transformer_kv_heads(model, tp);
    if (!rank->kv_heads && !model->kv_rank)
        return ks_node_fail(model->config, rank->err,
                            "one of tp %ld and num_key_value_heads, which is %ld, must divide the "
                            "other",
                            tp, model->kv_heads);
    return 0;
}

static bool has_word(const struct ks_node *map, const char *key, const char *word)
{
    const struct ks_node *node = ks_node_get(map, key);

    return node && g_ascii_strcasecmp(node->text, word) == 0;
}

/* Whether both operands of a projection are fp8, as each quantiser says it. */
static bool is_fp8(const struct ks_node *scheme)
{
    const struct ks_node *groups = ks_node_get(scheme, "config_groups");
    bool all_are = ks_node_count(groups) > 0;

    for (size_t i = 0; i < ks_node_count(groups); i++) {
        const struct ks_node *inputs = ks_node_get(groups->items[i], "input_activations");

        all_are &= has_word(inputs, "type", "float") && has_word(inputs, "num_bits", "8") &&
                   has_word(ks_node_get(groups->items[i], "weights"), "num_bits", "8");
    }
    return all_are || has_word(scheme, "quant_method", "fp8") ||
           has_word(scheme, "quant_method", "fbgemm_fp8") || has_word(scheme, "quant_algo", "fp8");
}

static int find_dtypes(struct rank *rank, GPtrArray *notes)
{
    const struct ks_node *dtype = ks_node_get(rank->model.config, "dtype");
    const struct ks_node *scheme = ks_node_get(rank->model.config, "quantization_config");

    if (dtype && !(rank->dtype = ks_dtype_name(dtype->text, rank->err)))
        return ks_fail_within(rank->err, "%s:%d", dtype->file, dtype->line);
    rank->projection_dtype = is_fp8(scheme) ? "fp8_e4m3" : rank->dtype;
    if (scheme && !is_fp8(scheme))
        ks_note(notes, "%s: the weights are quantised; the types given are the activations'",
                scheme->file);
    return 0;
}

static void note_gaps(const struct rank *rank, GPtrArray *notes)
{
    const struct ks_transformer *model = &rank->model;
    const struct ks_node *gaps = ks_node_get(model->config, "gaps");
    const struct ks_sizes *tokens = &rank->serving->tokens;
    const char *file = model->config->file;

    for (size_t i = 0; i < gaps->count; i++)
        ks_note(notes, "%s: %s", file, gaps->items[i]->text);
    if (!model->vocabulary)
        ks_note(notes, "%s: it has no vocab_size, so lm_head is left out", file);
    if (model->attention_layers < model->layers && !model->linear_value_heads)
        ks_note(notes, "%s: of the %ld layers without attention, only the MLP is counted", file,
                model->layers - model->attention_layers);
    for (size_t i = 0; model->window && i < tokens->count; i++)
        if (tokens->at[i] > KS_MAX_DECODE_TOKENS
                ? tokens->at[i] > model->window
                : !model->window_layers && rank->serving->context > model->window)
            ks_note(notes, "%s: some attention is counted without its sliding window of %ld", file,
                    model->window);
}

struct ks_shape_list *ks_layers_derive(const char *path, const struct ks_serving *serving,
                                       GPtrArray *notes, struct ks_error *err)
{
    g_autoptr(ks_doc) doc = ks_doc_create();
    g_autoptr(ks_shape_list) list = ks_shape_list_create();
    const struct ks_node *config = ks_model_config_read(doc, path, err);
    struct rank rank = {.serving = serving, .list = list, .err = err};

    if (!config || ks_transformer_read(doc, config, &rank.model, err) < 0 || split(&rank) < 0 ||
        find_dtypes(&rank, notes) < 0)
        return NULL;
    note_gaps(&rank, notes);
    for (size_t i = 0; i < serving->tokens.count && !rank.has_failed; i++) {
        rank.tokens = serving->tokens.at[i];
        add_step(&rank);
    }
    return rank.has_failed ? NULL : g_steal_pointer(&list);
}
