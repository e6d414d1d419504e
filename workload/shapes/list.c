#include "workload/shapes/list.h"

#include <inttypes.h>
#include <string.h>

#include "generator/shape.h"
#include "generator/type.h"
#include "util/intern.h"

#define MAX_NAME_BYTES 64

const struct ks_shape_kind ks_gemm_kind = {"gemm", {"batch", "m", "n", "k"}};
const struct ks_shape_kind ks_attention_kind = {
    "attention", {"batch", "heads", "kv_heads", "seq_len", "kv_len", "head_dim", "v_dim"}};
const struct ks_shape_kind ks_mlp_kind = {"fused_mlp", {"batch", "dim", "hidden"}};

struct ks_shape_list *ks_shape_list_create(void)
{
    struct ks_shape_list *list = g_new0(struct ks_shape_list, 1);

    list->shapes = g_array_new(FALSE, FALSE, sizeof(struct ks_listed_shape));
    list->positions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return list;
}

void ks_shape_list_destroy(struct ks_shape_list *list)
{
    if (!list)
        return;
    g_array_unref(list->shapes);
    g_hash_table_unref(list->positions);
    g_free(list);
}

int ks_shape_list_add(struct ks_shape_list *list, struct ks_listed_shape shape,
                      struct ks_error *err)
{
    const char *words[] = {shape.kind->family, shape.op, shape.dtype, shape.layout};
    g_autoptr(GString) key = g_string_new(NULL);
    void *position;

    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        g_string_append_printf(key, "%s ", words[i] ? words[i] : "");
    for (int i = 0; shape.kind->dims[i]; i++)
        g_string_append_printf(key, "%" PRId64 " ", shape.dims[i]);
    if (g_hash_table_lookup_extended(list->positions, key->str, NULL, &position)) {
        int64_t *weight =
            &g_array_index(list->shapes, struct ks_listed_shape, GPOINTER_TO_UINT(position)).weight;

        *weight += MIN(shape.weight, INT64_MAX - *weight);
        return 0;
    }
    if (list->shapes->len == KS_MAX_SHAPES)
        return ks_fail(err, EINVAL, "a list may have at most %d distinct shapes", KS_MAX_SHAPES);
    g_hash_table_insert(list->positions, g_strdup(key->str), GUINT_TO_POINTER(list->shapes->len));
    g_array_append_val(list->shapes, shape);
    return 0;
}

const char *ks_dtype_name(const char *text, struct ks_error *err)
{
    static const char *const aliases[][2] = {{"f8", "fp8"},
                                             {"f8_fnuz", "fp8_e4m3fnuz"},
                                             {"bf8_fnuz", "fp8_e5m2fnuz"},
                                             {"f6", "fp6"},
                                             {"f4", "fp4"},
                                             {"xf32", "tf32"}};
    g_autofree char *lower = g_ascii_strdown(text, -1);
    char *name = lower + (g_str_has_prefix(lower, "torch.") ? strlen("torch.") : 0);
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_:<>");

    if (!length || name[length] || length > MAX_NAME_BYTES) {
        ks_error_set(err, EINVAL, "'%.60s' is not the name of a type, such as bf16", text);
        return NULL;
    }
    if (g_str_has_suffix(name, "_r"))
        name[length - 2] = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
        if (strcmp(name, aliases[i][0]) == 0)
            return aliases[i][1];

    const struct ks_type *type = ks_type_find(name);
    return type ? type->name : ks_intern(name);
}
