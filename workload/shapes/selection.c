#include "workload/shapes/selection.h"

#include <string.h>

#include "generator/type.h"
#include "workload/shapes/notes.h"

#define DEFAULT_ELEMENT_BYTES 2

struct repeats {
    ks_row_key *key;
    void *context;
    GHashTable *seen;
};

static gboolean is_new(const struct ks_row *row, void *context)
{
    struct repeats *repeats = context;

    return g_hash_table_add(repeats->seen, repeats->key(row, repeats->context));
}

void ks_rows_drop_repeats(GPtrArray *rows, ks_row_key *key, void *context, GHashTable *seen)
{
    ks_rows_filter(rows, is_new, &(struct repeats){key, context, seen});
}

struct budget {
    double bytes;
    GPtrArray *notes;
};

static int element_bytes(const char *dtype, GPtrArray *notes)
{
    static const struct {
        const char *name;
        int bytes;
    } others[] = {{"", DEFAULT_ELEMENT_BYTES}, {"BOOL", 1},      {"FLOAT8", 1},
                  {"FLOAT8_E4M3", 1},          {"COMPLEX64", 8}, {"COMPLEX128", 16}};
    const char *name = dtype + (g_ascii_strncasecmp(dtype, "DT_", 3) == 0 ? 3 : 0);
    const struct ks_type *type = ks_type_find(name);

    if (type)
        return type->format.bytes;
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (g_ascii_strcasecmp(name, others[i].name) == 0)
            return others[i].bytes;
    ks_note(notes, "the type '%s' is unknown, so the memory budget takes it as %d bytes", dtype,
            DEFAULT_ELEMENT_BYTES);
    return DEFAULT_ELEMENT_BYTES;
}

static gboolean fits(const struct ks_row *row, void *context)
{
    struct budget *budget = context;
    double total = 0;

    for (int side = 0; side < KS_SIDE_COUNT; side++) {
        g_autofree char *dtypes = g_strdup(row->dtypes[side]);
        char *rest = dtypes;

        for (char **slot = row->tensors[side]; *slot; slot++) {
            const char *tensor = *slot, *dtype = rest ? g_strstrip(strsep(&rest, ";")) : "";
            double bytes = *tensor ? element_bytes(dtype, budget->notes) : 0;

            for (int64_t dim; ks_tensor_next(&tensor, &dim);)
                bytes *= (double)dim;
            total += bytes;
        }
    }
    return total <= budget->bytes;
}

struct draw {
    GRand *random;
    gint32 wanted, left;
};

static gboolean is_drawn(const struct ks_row *row, void *context)
{
    struct draw *draw = context;
    gboolean is_taken = g_rand_int_range(draw->random, 0, draw->left--) < draw->wanted;

    draw->wanted -= is_taken;
    return is_taken;
}

void ks_rows_select(GPtrArray *rows, const char *kernel_type, const struct ks_selection *selection,
                    GPtrArray *notes)
{
    guint total = rows->len;

    if (selection->max_gib > 0 &&
        ks_rows_filter(rows, fits, &(struct budget){selection->max_gib * 0x1p30, notes}))
        ks_note(notes, "%s: dropped %u/%u rows that need over %g GiB", kernel_type,
                total - rows->len, total, selection->max_gib);
    if (!selection->max_rows || rows->len <= selection->max_rows)
        return;

    const guint32 seeds[] = {(guint32)selection->seed, (guint32)(selection->seed >> 32),
                             g_str_hash(kernel_type)};
    g_autoptr(GRand) random = g_rand_new_with_seed_array(seeds, G_N_ELEMENTS(seeds));

    total = rows->len;
    ks_rows_filter(rows, is_drawn,
                   &(struct draw){random, (gint32)selection->max_rows, (gint32)total});
    ks_note(notes, "%s: drew %u of %u rows", kernel_type, rows->len, total);
}

static char *tensors_key(const struct ks_row *row, void *context)
{
    return ks_row_text(row);
}

void ks_rows_select_distinct(GPtrArray *rows, const char *kernel_type,
                             const struct ks_selection *selection, GPtrArray *notes)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    ks_rows_drop_repeats(rows, tensors_key, NULL, seen);
    ks_rows_select(rows, kernel_type, selection, notes);
}
