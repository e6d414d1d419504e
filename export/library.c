#include "export/library.h"

#include <inttypes.h>

#include "export/library_code.h"
#include "export/listing.h"
#include "export/sources.h"
#include "export/text.h"
#include "generator/family_private.h"
#include "util/blobs.h"
#include "util/embedded.h"
#include "util/file.h"

#define TABLE_FILE "winners.json"

static int check_sweeps(const struct ks_catalog *catalog, struct ks_error *err)
{
    const char *backend = ((struct ks_catalog_sweep *)catalog->sweeps->pdata[0])->model->backend;

    for (guint i = 0; i < catalog->sweeps->len; i++) {
        const struct ks_catalog_sweep *sweep = catalog->sweeps->pdata[i];

        if (sweep->is_recorded)
            return ks_fail(err, EINVAL, "a replay has no kernels to build; use --format json");
        if (!g_str_equal(sweep->model->backend, backend))
            return ks_fail(err, EINVAL,
                           "a library has one back end, and there are results for %s and %s; "
                           "choose with --device",
                           backend, sweep->model->backend);
    }
    return 0;
}

static bool holds_export(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, TABLE_FILE, NULL);
    g_autofree char *table = ks_file_read(path, SIZE_MAX, NULL, NULL);

    return table && g_str_has_prefix(table, KS_CATALOG_START);
}

static int clear_folder(const char *folder, struct ks_error *err)
{
    static const char *const ours[] = {"build", "code", "dispatch", "lists", "sources", "support"};
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

    if (entries && g_dir_read_name(entries) && !holds_export(folder))
        return ks_fail(err, EINVAL, "%s has files that are no export's; name a new folder", folder);
    for (size_t i = 0; entries && i < G_N_ELEMENTS(ours); i++) {
        g_autofree char *path = g_build_filename(folder, ours[i], NULL);

        ks_file_remove_tree(path);
    }
    return 0;
}

static int write_table(const struct ks_catalog *catalog, const char *folder, struct ks_error *err)
{
    g_autofree char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);

    if (out)
        ks_catalog_write_json(catalog, out);
    if (!out || fclose(out) != 0)
        return ks_fail_errno(err, "cannot make " TABLE_FILE);
    return ks_file_write_text(folder, TABLE_FILE, text, err);
}

static int write_runtime(const char *folder, struct ks_error *err)
{
    for (const struct ks_embedded *file = ks_embedded_files; file->path; file++)
        if (g_regex_match_simple("^(dispatch/.*\\.[ch]|support/(element|format)\\.h)$", file->path,
                                 0, 0) &&
            ks_file_write_text(folder, file->path, file->text, err) < 0)
            return -1;
    return 0;
}

/* Adds the unit's line for the Makefile to `rules`. Returns 1 if its code is missing, 0 or -1. */
static int write_unit(const struct ks_shipped_unit *unit, const char *folder, GString *rules,
                      struct ks_error *err)
{
    const struct ks_catalog_sweep *sweep = unit->sweep;
    g_autofree char *place = g_strdup_printf("%s/sources/%d", folder, sweep->number);
    struct ks_sources sources = {place, sweep->spec, sweep->family, &sweep->build.pin, unit->unit};
    g_autofree char *name = ks_sources_unit_name(&sources);
    g_autofree char *file = ks_shipped_unit_path(unit);
    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_autoptr(GBytes) code = ks_blob_get(unit->artifact.blob);

    g_string_append_printf(rules, "$(eval $(call kernel,%d,%s%s))\n", sweep->number, name,
                           ks_sources_need_rtc(&sources) ? ",build/rtc" : "");
    if ((!g_file_test(place, G_FILE_TEST_EXISTS) && ks_sources_write(&sources, err) < 0) ||
        ks_sources_write_unit(&sources, unit->artifact.id, err) < 0)
        return -1;
    return code ? ks_file_write(path, g_bytes_get_data(code, NULL), g_bytes_get_size(code), err)
                : 1;
}

static int write_listing(const struct ks_catalog_function *function, const char *folder,
                         struct ks_error *err)
{
    const struct ks_listing *listing = &function->family->listing;
    g_autofree char *place = g_build_filename(folder, "lists", function->name, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    int count = listing->file ? ks_listing_text(function, text, err) : 0;
    g_autofree char *digits = g_strdup_printf("%d", count);

    if (count < 0 ||
        (listing->file && ks_file_write_text(place, listing->file, text->str, err) < 0))
        return -1;
    return listing->count_file ? ks_file_write_text(place, listing->count_file, digits, err) : 0;
}

static int write_forms(const struct ks_catalog *catalog, const char *folder, const char *rules,
                       struct ks_error *err)
{
    static const char *const names[] = {"Makefile", "README.md"};
    const struct ks_catalog_sweep *first = catalog->sweeps->pdata[0];
    enum ks_backend backend = ks_family_facts(first->family)->target.backend;
    g_autofree char *capitals = g_ascii_strup(ks_backend_name(backend), -1);

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *form = g_strconcat("dispatch/", names[i], ".in", NULL);
        g_autofree char *text =
            ks_fill_form(form, (const char *[]){"NAME", catalog->options.name, "BACKEND", capitals,
                                                "KERNELS", rules, "STREAM",
                                                backend == KS_BACKEND_CPU ? "" : ", stream", NULL});

        if (ks_file_write_text(folder, names[i], text, err) < 0)
            return -1;
    }
    return 0;
}

int ks_library_write(const struct ks_catalog *catalog, const char *folder, struct ks_error *err)
{
    g_autofree char *header = g_strconcat(catalog->options.name, ".h", NULL);
    g_autoptr(GString) rules = g_string_new(NULL);
    g_auto(ks_library_code) code = {0};
    int missing = 0;

    /* The table comes first, since it marks the folder as an export. */
    if (check_sweeps(catalog, err) < 0 || ks_library_code_make(catalog, &code, err) < 0 ||
        clear_folder(folder, err) < 0 || write_table(catalog, folder, err) < 0 ||
        write_runtime(folder, err) < 0 ||
        ks_file_write_text(folder, header, code.header, err) < 0 ||
        ks_file_write_text(folder, "dispatch/tables.c", code.tables, err) < 0)
        return -1;
    for (guint i = 0; i < code.units->len; i++) {
        int status =
            write_unit(&g_array_index(code.units, struct ks_shipped_unit, i), folder, rules, err);

        if (status < 0)
            return -1;
        missing += status;
    }
    for (guint i = 0; i < catalog->functions->len; i++)
        if (write_listing(catalog->functions->pdata[i], folder, err) < 0)
            return -1;
    return write_forms(catalog, folder, rules->str, err) < 0 ? -1 : missing;
}
