#include "workload/shapes/generators.h"

#include <string.h>

#include "util/intern.h"

/* What the fused dispatch kernel can take. */
#define DISPATCH_MAX_EXPERTS 17
#define DISPATCH_MAX_ELEMENTS (58L << 20)
#define MAX_TOKEN_COUNTS 256

static void generate_grouped_matmul(const struct ks_grid_model *model, struct ks_sizes tokens,
                                    GPtrArray *rows)
{
    struct ks_sizes eps = model->axes[KS_AXIS_EP], tps = model->axes[KS_AXIS_TP];

    for (size_t i = 0; model->sizes.experts && i < eps.count; i++) {
        for (size_t j = 0; j < tps.count; j++) {
            long e = ks_share(model->experts_per_card, eps.at[i]);
            long h = ks_share(model->sizes.hidden, tps.at[j]);
            long x = ks_share(model->sizes.expert_width, tps.at[j]);

            for (const long *t = tokens.at; t < tokens.at + tokens.count; t++)
                ks_rows_add(rows, "%ld,%ld;%ld,%ld,%ld,16;;%ld,%ld;;;;%ld;%ld|%ld,%ld", *t, h, e, h,
                            ks_share(x, 16), e, x, e, *t, *t, x);
        }
    }
}

static bool can_hold_experts(const struct ks_grid_model *model, long experts)
{
    struct ks_sizes eps = model->axes[KS_AXIS_EP];

    for (long cards = 8; cards <= 64; cards *= 2)
        for (size_t i = 0; i < eps.count; i++)
            if (model->sizes.experts / cards / eps.at[i] == experts)
                return true;
    return false;
}

static void generate_dispatch(const struct ks_grid_model *model, struct ks_sizes tokens,
                              GPtrArray *rows)
{
    struct ks_sizes tps = model->axes[KS_AXIS_TP];
    long h = model->sizes.hidden, p = model->sizes.experts_per_token;

    for (long e = 1; e <= DISPATCH_MAX_EXPERTS; e++) {
        for (size_t i = 0; can_hold_experts(model, e) && i < tps.count; i++) {
            long n = 2 * ks_share(model->sizes.expert_width, tps.at[i]);

            for (const long *m = tokens.at; m < tokens.at + tokens.count; m++) {
                if (*m * h * p > DISPATCH_MAX_ELEMENTS)
                    continue;

                struct ks_row *row = ks_rows_add(
                    rows, "%ld,%ld;%ld,%ld,%ld;%ld,%ld,%ld;%ld,%ld;%ld;%ld;%ld,%ld|%ld,%ld;%ld", *m,
                    h, e, h, n, e, n / 2, h, *m, p, e * n, e * h, *m, p, *m, h, e);
                ks_row_add_extra(row, "EP Size", "%ld", model->sizes.experts / e);
            }
        }
    }
}

static void generate_rope(const struct ks_grid_model *model, struct ks_sizes tokens,
                          GPtrArray *rows)
{
    const struct ks_transformer *sizes = &model->sizes;
    struct ks_sizes tps = model->axes[KS_AXIS_TP];

    for (const long *tp = tps.at; !sizes->kv_rank && tp < tps.at + tps.count; tp++) {
        long d = sizes->head_dim, q = sizes->heads / *tp * d;
        long kv = ks_share(sizes->kv_heads, *tp) * d;

        /* Unlike attention, it takes KV heads that the ranks do not divide. */
        if (sizes->heads % *tp || (sizes->kv_heads < *tp && *tp % sizes->kv_heads))
            continue;
        for (const long *t = tokens.at; t < tokens.at + tokens.count; t++) {
            struct ks_row *row = ks_rows_add(rows, "%ld,%ld;%ld|%ld,%ld;%ld,%ld;%ld,%ld", *t,
                                             q + 2 * kv, d, *t, q, *t, kv, *t, kv);

            row->dtypes[KS_INPUTS] = ks_intern("DT_BF16;DT_BF16");
            row->dtypes[KS_OUTPUTS] = ks_intern("DT_BF16;DT_BF16;DT_BF16");
            row->formats[KS_INPUTS] = ks_intern("ND;ND");
            row->formats[KS_OUTPUTS] = ks_intern("ND;ND;ND");
        }
    }
}

static const struct generator {
    const char *name, *token_grid;
    void (*generate)(const struct ks_grid_model *model, struct ks_sizes tokens, GPtrArray *rows);
} generators[] = {
    {"_theory_grouped_matmul", "MOE_TOKENS_GRID", generate_grouped_matmul},
    {"_theory_dfc", "MOE_TOKENS_GRID", generate_dispatch},
    {"_theory_split_qkv_rmsnorm_rope", "ELEM_TOKENS_GRID", generate_rope},
    {"_theory_fused_attention", NULL, ks_generate_attention},
};

static int run(const struct ks_grid_catalog *catalog, const struct generator *generator,
               const struct ks_node *name, GPtrArray *rows, struct ks_error *err)
{
    const char *grid = generator->token_grid;
    struct ks_sizes tokens = {0};

    if (grid && ks_grid_catalog_find(catalog, ks_doc_scalar(catalog->doc, name, grid), grid, 1,
                                     KS_MODEL_MAX_SIZE, &tokens, err) < 0)
        return -1;
    if (tokens.count > MAX_TOKEN_COUNTS)
        return ks_node_fail(name, err, "%s may have at most %d values", grid, MAX_TOKEN_COUNTS);
    for (size_t i = 0; i < catalog->model_count; i++) {
        generator->generate(&catalog->models[i], tokens, rows);
        if (rows->len > KS_MAX_ROWS)
            return ks_node_fail(name, err, "a generator may give at most %d rows", KS_MAX_ROWS);
    }
    return 0;
}

int ks_generator_run(const struct ks_grid_catalog *catalog, const struct ks_node *name,
                     GPtrArray *rows, struct ks_error *err)
{
    struct ks_node *known = ks_doc_node(catalog->doc, name, KS_NODE_LIST);

    for (size_t i = 0; i < G_N_ELEMENTS(generators); i++) {
        if (strcmp(name->text, generators[i].name) == 0)
            return run(catalog, &generators[i], name, rows, err);
        ks_node_add(known, NULL, ks_doc_scalar(catalog->doc, name, generators[i].name));
    }
    return ks_node_fail_unknown(name, "generator", name->text, known, err);
}
