/* Rows for Ascend's FusedInferAttentionScore, whose inputs have fixed slots. */
#include "workload/shapes/generators.h"

#include "util/intern.h"

#define BLOCK_SIZE 128L
#define MIN_PAGES 16

enum slot {
    QUERY,
    KEY,
    VALUE,
    MASK = 4,
    QUERY_LENGTHS,
    KEY_LENGTHS,
    BLOCK_TABLE = 14,
    QUERY_ROPE = 24,
    KEY_ROPE,
    SLOT_COUNT = 31
};

struct scene {
    const struct ks_grid_model *model;
    long tp, heads, kv_heads, batch, length;
    bool is_mla, is_decode;
};

static bool is_paged(const struct scene *scene)
{
    return scene->is_mla || scene->is_decode;
}

static long blocks_of(const struct scene *scene)
{
    return (scene->length + BLOCK_SIZE - 1) / BLOCK_SIZE;
}

/* Returns the output's tensor. All are for g_free. */
static char *fill_slots(const struct scene *scene, char *slots[SLOT_COUNT])
{
    const struct ks_transformer *sizes = &scene->model->sizes;
    long b = scene->batch, a = scene->heads, k = scene->kv_heads;
    long s = scene->is_decode ? 1 : scene->length, pages = MAX(MIN_PAGES, b * blocks_of(scene));
    long d = scene->is_mla ? sizes->kv_rank : sizes->head_dim;

    slots[KEY] = is_paged(scene) ? g_strdup_printf("%ld,%ld,%ld,%ld", pages, k, BLOCK_SIZE, d)
                                 : g_strdup_printf("%ld,%ld,%ld", b * s, k, d);
    slots[VALUE] = g_strdup(slots[KEY]);
    slots[QUERY_LENGTHS] = g_strdup_printf("%ld", b);
    slots[KEY_LENGTHS] = g_strdup_printf("%ld", b);
    if (!scene->is_mla || !scene->is_decode)
        slots[MASK] = g_strdup("2048,2048");
    if (is_paged(scene))
        slots[BLOCK_TABLE] = g_strdup_printf("%ld,%ld", b, blocks_of(scene));
    if (!scene->is_mla) {
        slots[QUERY] = g_strdup_printf("%ld,%ld,%ld", b * s, a, d);
        return g_strdup(slots[QUERY]);
    }
    slots[QUERY] = g_strdup_printf("%ld,%ld,%ld,%ld", b, a, s, d);
    slots[QUERY_ROPE] = g_strdup_printf("%ld,%ld,%ld,%ld", b, a, s, sizes->rope_dim);
    slots[KEY_ROPE] = g_strdup_printf("%ld,1,%ld,%ld", pages, BLOCK_SIZE, sizes->rope_dim);
    return g_strdup_printf("%ld,%ld,%ld,%ld", a, b, s, d);
}

static void add_series(struct ks_row *row, const char *name, long count, long value,
                       bool is_cumulative)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (long i = 0; i < count; i++)
        g_string_append_printf(text, "%s%ld", i ? "," : "", value * (is_cumulative ? i + 1 : 1));
    ks_row_add_extra(row, name, "%s", text->str);
}

static void describe(const struct scene *scene, struct ks_row *row, const char *inputs)
{
    const char *phase = scene->is_decode ? "decode" : "prefill";
    long b = scene->batch;

    if (scene->is_mla)
        ks_row_add_extra(row, "Runtime source_profile", "%s_mla_%s", scene->model->key, phase);
    else
        ks_row_add_extra(row, "Runtime source_profile", "%s_dense_%s_tp%ld", scene->model->key,
                         phase, scene->tp);
    ks_row_add_extra(row, "Runtime actual_seq_lengths_shape", "%ld", b);
    add_series(row, "Runtime actual_seq_lengths_values", b, scene->is_decode ? 1 : scene->length,
               !scene->is_mla);
    ks_row_add_extra(row, "Runtime actual_seq_lengths_kv_shape", "%ld", b);
    add_series(row, "Runtime actual_seq_lengths_kv_values", b, scene->length, !is_paged(scene));
    ks_row_add_extra(row, "Runtime avg_seq_len", "%ld.000000", scene->length);
    ks_row_add_extra(row, "Runtime block_table_shape", "%s", row->tensors[KS_INPUTS][BLOCK_TABLE]);
    add_series(row, "Runtime block_table_valid_blocks", is_paged(scene) ? b : 0, blocks_of(scene),
               false);
    ks_row_add_extra(row, "Runtime num_heads", "%ld", scene->heads);
    ks_row_add_extra(row, "Runtime num_key_value_heads", "%ld", scene->kv_heads);
    ks_row_add_extra(row, "Runtime sparse_mode", "%d", scene->is_mla && scene->is_decode ? 0 : 3);
    ks_row_add_extra(row, "Runtime input_layout", "%s", scene->is_mla ? "BNSD_NBSD" : "TND");
    ks_row_add_extra(row, "Runtime block_size", "%ld", BLOCK_SIZE);
    ks_row_add_extra(row, "Runtime metadata_completeness", "shape_grid_scene_generated");
    ks_row_add_extra(row, "Runtime operator_input_shapes_raw", "%s", inputs);
}

static void add_row(const struct scene *scene, GPtrArray *rows)
{
    static const char *const special_dtypes[SLOT_COUNT] = {[MASK] = "INT8",
                                                           [QUERY_LENGTHS] = "INT64",
                                                           [KEY_LENGTHS] = "INT64",
                                                           [BLOCK_TABLE] = "INT32"};
    g_autoptr(GString) inputs = g_string_new(NULL), dtypes = g_string_new(NULL),
                       formats = g_string_new(NULL);
    char *slots[SLOT_COUNT] = {NULL};
    g_autofree char *output = fill_slots(scene, slots);

    for (int i = 0; i < SLOT_COUNT; i++) {
        const char *joint = i ? ";" : "",
                   *dtype = special_dtypes[i] ? special_dtypes[i] : "DT_BF16";

        g_string_append_printf(inputs, "%s%s", joint, slots[i] ? slots[i] : "");
        g_string_append_printf(dtypes, "%s%s", joint, slots[i] ? dtype : "DT_UNDEFINED");
        g_string_append_printf(formats, "%s%s", joint, slots[i] ? "ND" : "NULL");
        g_free(slots[i]);
    }

    struct ks_row *row = ks_rows_add(rows, "%s|%s", inputs->str, output);
    row->dtypes[KS_INPUTS] = ks_intern(dtypes->str);
    row->formats[KS_INPUTS] = ks_intern(formats->str);
    describe(scene, row, inputs->str);
}

static void add_phase(struct scene scene, bool is_decode, GPtrArray *rows)
{
    const struct ks_sizes *axes = scene.model->axes;
    struct ks_sizes batches = axes[is_decode ? KS_AXIS_DECODE_BATCH : KS_AXIS_PREFILL_BATCH];
    struct ks_sizes lengths = axes[is_decode ? KS_AXIS_DECODE_LENGTH : KS_AXIS_PREFILL_LENGTH];

    scene.is_decode = is_decode;
    for (size_t i = 0; i < batches.count; i++) {
        for (size_t j = 0; j < lengths.count; j++) {
            scene.batch = batches.at[i];
            scene.length = lengths.at[j];
            add_row(&scene, rows);
        }
    }
}

void ks_generate_attention(const struct ks_grid_model *model, struct ks_sizes tokens,
                           GPtrArray *rows)
{
    const struct ks_transformer *sizes = &model->sizes;
    bool is_mla = sizes->kv_rank > 0;
    struct ks_sizes tps =
        is_mla ? (struct ks_sizes){(const long[]){1}, 1} : model->axes[KS_AXIS_TP];

    for (const long *tp = tps.at; tp < tps.at + tps.count; tp++) {
        struct scene scene = {model, *tp, sizes->heads / *tp,
                              is_mla ? 1 : ks_transformer_kv_heads(sizes, *tp), .is_mla = is_mla};

        if (!scene.kv_heads)
            continue;
        add_phase(scene, false, rows);
        add_phase(scene, true, rows);
    }
}
