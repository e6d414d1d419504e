#include "export/workbench.h"

#include <unistd.h>

#include "export/sources.h"
#include "generator/unit.h"
#include "util/blobs.h"
#include "util/doc.h"
#include "util/file.h"
#include "worker/compile/module.h"

#define MARK_FILE "row"
#define UNFINISHED_MARK "ksweep has not finished writing this folder\n"
#define FAMILY_FILE "family.json"
#define ARTIFACT_FILE "artifact"

struct bench {
    struct ks_workbench shown;
    const char *folder;
    const struct ks_found_row *row;
    GArray *files;
    GPtrArray *blocks; /* the spec's texts */
};

static char *path_in(const struct bench *bench, const char *name)
{
    char *path = g_build_filename(bench->folder, name, NULL);

    g_ptr_array_add(bench->blocks, path);
    return path;
}

static char *read_in(const struct bench *bench, const char *name, size_t limit_bytes, size_t *size,
                     struct ks_error *err)
{
    char *content = ks_file_read(path_in(bench, name), limit_bytes, size, err);

    g_ptr_array_add(bench->blocks, content);
    return content;
}

/* With a line for each key of a section, and for each argument. Numbers keep their spelling, which
 * they would not by way of cJSON. */
static char *spread_out(const char *json)
{
    GString *text = g_string_new(NULL);
    bool is_quoted = false;
    int depth = 0;

    for (const char *at = json; *at; at++) {
        g_string_append_c(text, *at);
        if (is_quoted && *at == '\\' && at[1])
            g_string_append_c(text, *++at);
        else if (*at == '"')
            is_quoted = !is_quoted;
        else if (!is_quoted)
            depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        if (!is_quoted && strchr("{[,", *at) && depth <= 3)
            g_string_append_printf(text, "\n%*s", 2 * depth, "");
    }
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}

static int write_all(const struct bench *bench, const char *mark, struct ks_error *err)
{
    const struct ks_found_row *row = bench->row;
    struct ks_sources sources = {bench->folder, row->spec, row->family, &row->build.pin,
                                 row->build.unit};
    g_autofree char *family = spread_out(row->spec->document);

    if (ks_file_write_text(bench->folder, MARK_FILE, UNFINISHED_MARK, err) < 0 ||
        ks_sources_write(&sources, err) < 0 ||
        ks_sources_write_unit(&sources, row->build.artifact.id, err) < 0 ||
        ks_file_write_text(bench->folder, FAMILY_FILE, family, err) < 0)
        return -1;
    return ks_file_write_text(bench->folder, MARK_FILE, mark, err);
}

/* Add the files below bundle/PATH, or that file itself. */
static int read_bundle(struct bench *bench, const char *path, int depth, struct ks_error *err)
{
    g_autofree char *name = g_build_filename("bundle", path, NULL);
    g_autoptr(GDir) entries = g_dir_open(path_in(bench, name), 0, NULL);
    struct ks_file file = {ks_intern(path)};

    if (depth > KS_DOC_MAX_DEPTH)
        return ks_fail(err, EINVAL, "%s has a loop of links", bench->folder);
    for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
        g_autofree char *inner = g_build_filename(path, entry, NULL);

        if (read_bundle(bench, inner, depth + 1, err) < 0)
            return -1;
    }
    /* An editor's lock is a link to nothing. */
    if (entries || !g_file_test(path_in(bench, name), G_FILE_TEST_IS_REGULAR))
        return 0;
    if (!(file.content.data = read_in(bench, name, KS_BLOB_MAX_BYTES, &file.content.size, err)))
        return -1;
    g_array_append_val(bench->files, file);
    return 0;
}

/* Of the space that has this instance or baseline's variant; 0 if none has. */
static int64_t size_around(const struct ks_family *family, int64_t index)
{
    family = ks_family_resolve(family, &index);
    return index < 0 ? 0 : ks_space_size(ks_family_space(family));
}

static int read_family(struct bench *bench, struct ks_error *err)
{
    struct ks_workbench *shown = &bench->shown;
    const char *document = read_in(bench, FAMILY_FILE, KS_DOC_MAX_BYTES, NULL, err);

    if (!document || read_bundle(bench, "", 0, err) < 0)
        return -1;
    shown->spec =
        (struct ks_spec){document, (struct ks_file *)(void *)bench->files->data, bench->files->len};
    shown->family = ks_family_open(&shown->spec, &ks_family_facts(bench->row->family)->target, err);
    if (!shown->family)
        return ks_fail_within(err, "%s", path_in(bench, FAMILY_FILE));
    if (size_around(shown->family, bench->row->instance) !=
        size_around(bench->row->family, bench->row->instance))
        return ks_fail(err, EINVAL,
                       "%s: the instance is a position in the parameters' lists, so they must keep "
                       "their lengths",
                       path_in(bench, FAMILY_FILE));
    return 0;
}

struct ks_workbench *ks_workbench_open(const char *folder, const struct ks_found_row *row,
                                       struct ks_error *err)
{
    struct bench *bench = g_new(struct bench, 1);
    g_autoptr(ks_workbench) workbench = &bench->shown;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    g_autofree char *mark = g_strconcat(row->label, "\n", NULL);

    *bench = (struct bench){.folder = folder,
                            .row = row,
                            .files = g_array_new(FALSE, FALSE, sizeof(struct ks_file)),
                            .blocks = g_ptr_array_new_with_free_func(g_free)};
    const char *found = read_in(bench, MARK_FILE, 1024, NULL, NULL);

    workbench->is_new =
        !entries || !g_dir_read_name(entries) || g_strcmp0(found, UNFINISHED_MARK) == 0;
    if (!workbench->is_new && g_strcmp0(found, mark) != 0) {
        ks_error_set(err, EINVAL, "%s has files that are not this row's; name a new folder",
                     folder);
        return NULL;
    }
    if ((workbench->is_new && write_all(bench, mark, err) < 0) || read_family(bench, err) < 0)
        return NULL;
    return g_steal_pointer(&workbench);
}

void ks_workbench_close(struct ks_workbench *workbench)
{
    struct bench *bench = (struct bench *)workbench;

    if (!bench)
        return;
    ks_family_destroy(workbench->family);
    g_array_unref(bench->files);
    g_ptr_array_unref(bench->blocks);
    g_free(bench);
}

int ks_workbench_compile(const struct ks_workbench *workbench, struct ks_error *err)
{
    const struct bench *bench = (const struct bench *)workbench;
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *script = g_canonicalize_filename(path_in(bench, "compile.sh"), NULL);
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "RTC", self ? self : "ksweep", TRUE);
    g_autoptr(GError) error = NULL;
    int status;

    unlink(path_in(bench, ARTIFACT_FILE));
    if (!g_spawn_sync(NULL, (char *[]){"/bin/sh", script, NULL}, environment,
                      G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, NULL, &status, &error))
        return ks_fail(err, EIO, "%s", error->message);
    return status ? ks_fail(err, EIO, "it does not compile; `sh %s` is the command",
                            path_in(bench, "compile.sh"))
                  : 0;
}

int ks_workbench_artifact(const struct ks_workbench *workbench, struct ks_artifact *artifact,
                          struct ks_error *err)
{
    const struct bench *bench = (const struct bench *)workbench;
    struct ks_recipe recipe = ks_unit_recipe(workbench->family, bench->row->instance);
    const char *id = bench->row->build.artifact.id;
    g_autofree char *enclosed = g_strconcat(KS_CALL_SYMBOL "_", id, NULL);
    struct ks_bytes code;
    struct ks_hash blob;

    if (!(code.data = read_in(bench, ARTIFACT_FILE, KS_BLOB_MAX_BYTES, &code.size, err)) ||
        ks_blob_put(code.data, code.size, &blob, err) < 0)
        return -1;
    *artifact = (struct ks_artifact){ks_intern(blob.hex),
                                     id,
                                     recipe.prelude ? ks_intern(enclosed) : KS_CALL_SYMBOL,
                                     {-1, -1, -1}};
    return recipe.is_library ? 0 : ks_module_inspect(code, &recipe, "", artifact, err);
}
