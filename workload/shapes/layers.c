#include "workload/shapes/layers.h"

#include <string.h>

#include "util/intern.h"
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
    add(rank, linear(rank, op, n, k, rank->model.layers));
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

    if (rank->serving->is_unfused) {
        add_projection(rank, "q", q, model->hidden);
        add(rank, linear(rank, "k_or_v", kv, model->hidden, 2 * model->layers));
    } else {
        add_projection(rank, "qkv", q + 2 * kv, model->hidden);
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

static void add_mlp(struct rank *rank, const char *prefix, long width, long layers, long batch,
                    long rows)
{
    bool is_unfused = rank->serving->is_unfused;
    struct ks_listed_shape shapes[] = {
        is_unfused ? linear(rank, "gate_or_up", width, rank->model.hidden, 2 * layers)
                   : linear(rank, "gate_up", 2 * width, rank->model.hidden, layers),
        linear(rank, "down", rank->model.hidden, width, layers)};

    if (width && rank->serving->has_whole_mlps) {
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
    add(rank, (struct ks_listed_shape){&ks_attention_kind,
                                       {is_decode ? rank->tokens : 1, rank->heads, kv_heads,
                                        is_decode ? 1 : rank->tokens,
                                        is_decode ? rank->serving->context : rank->tokens, qk, v},
                                       model->layers,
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
        {"intermediate_size", model->expert_layers < model->layers ? model->intermediate : 0},
        {"the number of experts", has_experts && is_whole ? model->experts : 0},
        {"an expert's width", has_experts && !is_whole ? model->expert_width : 0},
        {"the shared experts' width", has_experts ? model->shared_width : 0},
    };

    if (!model->layers || (!model->intermediate && model->expert_layers < model->layers))
        return ks_node_fail(model->text, rank->err, "the model's config needs '%s'",
                            model->layers ? "intermediate_size" : "num_hidden_layers");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i].size % tp)
            return ks_node_fail(model->text, rank->err, "tp %ld does not divide %s, which is %ld",
                                tp, parts[i].what, parts[i].size);
    rank->heads = model->heads / tp;
    rank->kv_heads = ks_transformer_kv_heads(model, tp);
    if (!rank->kv_heads && !model->kv_rank)
        return ks_node_fail(model->text, rank->err,
                            "one of tp %ld and num_key_value_heads, which is %ld, must divide the "
                            "other",
                            tp, model->kv_heads);
    return 0;
}

static int find_dtypes(struct rank *rank, GPtrArray *notes)
{
    const struct ks_node *dtype = ks_transformer_get(&rank->model, "dtype");
    const struct ks_node *scheme = ks_transformer_get(&rank->model, "quantization_config");
    const struct ks_node *method = ks_node_get(scheme, "quant_method");

    if (!dtype)
        dtype = ks_transformer_get(&rank->model, "torch_dtype");
    if (dtype && !(rank->dtype = ks_dtype_name(dtype->text, rank->err)))
        return ks_fail_within(rank->err, "%s:%d", dtype->file, dtype->line);
    rank->projection_dtype = rank->dtype;
    if (method && strcmp(method->text, "fp8") == 0)
        rank->projection_dtype = "fp8_e4m3";
    else if (scheme)
        ks_note(notes, "%s: the weights are quantised; the types given are the activations'",
                scheme->file);
    return 0;
}

static void note_gaps(const struct ks_transformer *model, GPtrArray *notes)
{
    static const char *const gaps[][2] = {
        {"vision_config", "the vision tower is left out"},
        {"index_n_heads", "the sparse attention's indexer is left out"},
        {"linear_num_value_heads", "layers of linear attention are counted as ordinary ones"},
        {"linear_attn_config", "layers of linear attention are counted as ordinary ones"},
        {"mamba_d_state", "state-space layers are counted as attention"},
        {"attn_output_gate", "the attention's gate is left out"},
        {"intermediate_size_mlp", "intermediate_size_mlp is not used for the dense layers"},
    };
    static const char *const ungated[] = {"bert", "roberta", "gpt_neox",   "phi", "nemotron",
                                          "vit",  "arcee",   "starcoder2", NULL};
    const struct ks_node *type = ks_transformer_get(model, "model_type");

    for (size_t i = 0; i < G_N_ELEMENTS(gaps); i++)
        if (ks_transformer_get(model, gaps[i][0]))
            ks_note(notes, "%s: %s", model->root->file, gaps[i][1]);
    if (type && g_strv_contains(ungated, type->text))
        ks_note(notes, "%s: this model's MLP has no gate, so gate_up is twice as wide as its GEMM",
                type->file);
}

struct ks_shape_list *ks_layers_derive(const char *path, const struct ks_serving *serving,
                                       GPtrArray *notes, struct ks_error *err)
{
    g_autoptr(ks_doc) doc = ks_doc_create();
    g_autoptr(ks_shape_list) list = ks_shape_list_create();
    const struct ks_node *config = ks_transformer_config(doc, path, err);
    struct rank rank = {.serving = serving, .list = list, .err = err};

    if (!config || ks_transformer_read(config, &rank.model, err) < 0 || split(&rank) < 0 ||
        find_dtypes(&rank, notes) < 0)
        return NULL;
    note_gaps(&rank.model, notes);
    for (size_t i = 0; i < serving->tokens.count && !rank.has_failed; i++) {
        rank.tokens = serving->tokens.at[i];
        add_step(&rank);
    }
    return rank.has_failed ? NULL : g_steal_pointer(&list);
}
