/* The readers of profiles, lists, models and grids. */
#include <string.h>

#include "tests/fuzz/targets.h"
#include "workload/profile/extraction.h"
#include "workload/profile/report.h"
#include "workload/shapes/database.h"
#include "workload/shapes/file.h"
#include "workload/shapes/layers.h"
#include "workload/shapes/output.h"

#define SEEDS KS_TEST_ROOT "/tests/fuzz/seeds/"

/* It opens a family, which takes as long as reading a hundred profiles. */
static void extract_rarely(const struct fuzz_input *input, const struct ks_profile *profile)
{
    if (g_str_hash(input->text) % 64 == 0)
        ks_extraction_destroy(
            ks_extraction_make(profile, (struct ks_extraction_request){.top = 1}, NULL));
}

static bool profile(const struct fuzz_input *input, struct ks_error *err)
{
    g_autoptr(ks_profile) read = ks_profile_read(input->path, err);

    if (!read)
        return false;
    g_autofree char *json = ks_profile_json(read);
    g_autofree char *text = ks_profile_text(read, 20);
    g_assert(g_utf8_validate(json, -1, NULL) && g_utf8_validate(text, -1, NULL));
    extract_rarely(input, read);
    return true;
}

/* The file of `extract --shapes`. */
static bool ranks(const struct fuzz_input *input, struct ks_error *err)
{
    g_autoptr(ks_doc) doc = ks_doc_create();
    const struct ks_node *shapes = ks_doc_read(doc, input->path, err);
    g_autoptr(ks_profile) read = shapes ? ks_profile_read(SEEDS "profile/totals", err) : NULL;

    if (!read || ks_extraction_take_shapes(read, shapes, err) < 0)
        return false;
    g_free(ks_profile_json(read));
    extract_rarely(input, read);
    return true;
}

static bool prints(struct ks_shape_list *shapes)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (int format = 0; shapes && format < KS_SHAPE_FORMAT_COUNT; format++)
        ks_shape_list_append(text, shapes, format);
    ks_shape_list_destroy(shapes);
    return text->len > 0;
}

static bool list(const struct fuzz_input *input, struct ks_error *err)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);

    return prints(ks_shape_file_read(input->path, notes, err));
}

static bool model(const struct fuzz_input *input, struct ks_error *err)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(ks_doc) doc = ks_doc_create();
    const struct ks_node tokens = {KS_NODE_SCALAR, 1, "fuzzed", "1,512"};
    struct ks_serving serving = {.tp = 2, .context = KS_DEFAULT_CONTEXT};

    ks_sizes_read(doc, &tokens, "tokens", 1, KS_MAX_TOKENS, &serving.tokens, err);
    return prints(ks_layers_derive(input->path, &serving, notes, err));
}

/* A grid file, which may be its own op mapping. */
static bool grid(const struct fuzz_input *input, struct ks_error *err)
{
    const char *mapping = strstr(input->text, "operator_mappings") ? input->path : NULL;
    g_autoptr(ks_router) router = ks_router_open(input->path, mapping, NULL, err);
    g_autoptr(GPtrArray) rows = router ? ks_router_rows(router, "Op", err) : NULL;
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) text = g_string_new(NULL);
    const struct ks_selection selection = KS_DEFAULT_SELECTION;

    if (!rows)
        return false;
    ks_rows_select_distinct(rows, "Op", &selection, notes);
    for (int format = 0; format < KS_SHAPE_FORMAT_COUNT; format++)
        ks_rows_append(text, rows, format);
    return true;
}

static void count_rows(void *added, const char *path, size_t rows_added)
{
    *(size_t *)added = rows_added;
}

/* What one update has added, the next must find there. */
static bool database(const struct fuzz_input *input, struct ks_error *err)
{
    static struct ks_router *router;
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    const struct ks_selection selection = KS_DEFAULT_SELECTION;
    size_t added = 0;

    if (!router)
        router = ks_router_open(SEEDS "grid/mapping", NULL, NULL, err);
    if (ks_database_update(input->folder, router, "Add", &selection, count_rows, &added, notes,
                           err) < 0)
        return false;
    int again = ks_database_update(input->folder, router, "Add", &selection, count_rows, &added,
                                   notes, err);
    g_assert(again == 0 && added == 0);
    return true;
}

const struct fuzz_target fuzz_workload_targets[] = {
    {"profile", profile},
    {"ranks", ranks},
    {"list", list},
    {"model", model},
    {"grid", grid},
    {"database", database, "Add.csv"},
    {NULL},
};
