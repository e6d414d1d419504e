#include "export/sources.h"

#include <inttypes.h>

#include "export/text.h"
#include "generator/unit.h"
#include "util/file.h"
#include "util/hash.h"
#include "worker/compile/batch.h"
#include "worker/compile/probe.h"
#include "worker/compile/scratch.h"
#include "worker/compile/style.h"

#define VERSION_MARK "ksweep-version:"

/* A pin's compiler is "PROGRAM: VERSION", or a version that begins with its program's name. */
static char *program_of(const struct ks_pin *pin)
{
    size_t length = strcspn(pin->compiler, ":(,");

    return g_strndup(pin->compiler,
                     pin->compiler[length] == ':' ? length : strcspn(pin->compiler, " "));
}

static struct ks_project project_of(const struct ks_sources *sources)
{
    return (struct ks_project){NULL, sources->spec, ks_family_facts(sources->family)->target,
                               ks_unit_recipe(sources->family, sources->unit)};
}

/* The run-time compiler of the pin, or else a style that has the same kind of unit. */
static const struct ks_style *style_of(const struct ks_sources *sources)
{
    struct ks_project project = project_of(sources);
    g_autofree char *program = program_of(sources->pin);
    const struct ks_style *style = ks_styles;

    project.recipe.compiler = NULL;
    while (!ks_style_suits(style, &project.target, &project.recipe) ||
           (style->is_rtc && !g_str_equal(style->name, program)))
        style++;
    return style;
}

bool ks_sources_need_rtc(const struct ks_sources *sources)
{
    return style_of(sources)->is_rtc;
}

char *ks_sources_unit_name(const struct ks_sources *sources)
{
    const struct ks_style *style = style_of(sources);

    return g_strdup_printf("%" PRId64 "%s", sources->unit,
                           style->is_rtc ? ".cu" : style->extension);
}

static char *quoted(const char *const *words)
{
    GString *text = g_string_new(NULL);

    for (; *words; words++)
        ks_quote(text, *words);
    return g_string_free(text, FALSE);
}

/* Quoted as for a shell, whatever the store holds. */
static char *requoted(const char *text)
{
    g_autoptr(GPtrArray) words = ks_arguments_create();

    ks_arguments_add(words, text);
    return quoted((const char *const *)ks_arguments_finish(words));
}

static char *compiler_command(const struct ks_sources *sources)
{
    struct ks_project project = project_of(sources);
    g_autofree char *program = program_of(sources->pin);

    if (ks_sources_need_rtc(sources))
        return g_strdup_printf("\"${RTC:-ksweep}\" ${RTC_ARGUMENTS-" KS_RTC_COMMAND " %s}",
                               ks_backend_name(project.target.backend));
    return project.recipe.compiler ? quoted((const char *[]){project.recipe.compiler, NULL})
                                   : requoted(program);
}

static int write_script(const struct ks_sources *sources, struct ks_error *err)
{
    const struct ks_style *style = style_of(sources);
    g_autofree char *unit = ks_sources_unit_name(sources);
    g_autofree char *unit_file = g_strconcat(KS_UNIT_FILE_PREFIX, unit, NULL);
    g_autofree char *compiler = compiler_command(sources), *flags = requoted(sources->pin->flags);
    g_autofree char *measured = quoted((const char *[]){sources->pin->compiler, NULL});
    g_autofree char *version =
        style->is_rtc ? g_strdup("compile ../ksweep/version.cu \"$output\" &&\n"
                                 "    grep -ao '" VERSION_MARK "[ -~]*' \"$output\" | cut -d: -f2-")
                      : g_strdup_printf("%s --version | grep -m1 '[0-9][.][0-9]'", compiler);
    g_autofree char *script =
        ks_fill_form("dispatch/compile.sh.in",
                     (const char *[]){"UNIT", unit_file, "COMPILER", compiler, "FLAGS", flags,
                                      "MEASURED", measured, "VERSION", version, NULL});

    if (style->is_rtc) {
        g_autofree char *probe = g_strdup_printf(
            "#define KSWEEP_QUOTE(...) #__VA_ARGS__\n"
            "#define KSWEEP_TEXT(...) KSWEEP_QUOTE(__VA_ARGS__)\n"
            "__global__ void version(const char **text) { *text = \"" VERSION_MARK "%s \" %s; }\n",
            style->name, style->version);

        if (ks_file_write_text(sources->folder, "ksweep/version.cu", probe, err) < 0)
            return -1;
    }
    return ks_file_write_text(sources->folder, "compile.sh", script, err);
}

/* As a worker on this host would choose it. The folder must have been filled. */
static int probe_pin(const struct ks_sources *sources, struct ks_pin *pin, struct ks_error *err)
{
    static const char *const no_flags[] = {NULL};
    g_autofree char *bundle = g_build_filename(sources->folder, "bundle", NULL);
    struct ks_project project = project_of(sources);
    g_autofree char *own_flags = quoted(project.recipe.flags);
    g_auto(ks_run) run = {0};

    project.folder = bundle;
    g_autoptr(ks_message) probed = ks_probe(&project, &run);
    /* Flags that no compiler takes, such as a missing library, are the fault to be shown. */
    bool lacks_flags = !probed;

    if (lacks_flags) {
        project.recipe.flags = no_flags;
        probed = ks_probe(&project, &run);
    }
    if (!probed)
        return ks_fail(err, ENOENT, "%s", run.log);
    struct ks_pin found = ((struct ks_toolchain *)probed->body)->pin;
    g_autofree char *flags = g_strconcat(found.flags, " ", lacks_flags ? own_flags : "", NULL);

    found.flags = flags;
    *pin = ks_pin_intern(&found);
    return 0;
}

int ks_sources_write(const struct ks_sources *sources, struct ks_error *err)
{
    g_autofree char *temporary = g_build_filename(sources->folder, "tmp", NULL);
    struct ks_pin pin = *sources->pin;
    struct ks_sources pinned = *sources;

    if (ks_scratch_fill(sources->folder, sources->spec, err) < 0 ||
        (project_of(sources).recipe.is_foreign && probe_pin(sources, &pin, err) < 0))
        return -1;
    ks_file_remove_tree(temporary);
    pinned.pin = &pin;
    return write_script(&pinned, err);
}

int ks_sources_write_unit(const struct ks_sources *sources, const char *id, struct ks_error *err)
{
    struct ks_project project = project_of(sources);
    g_autofree char *name = ks_sources_unit_name(sources);
    g_autofree char *path = g_strconcat("bundle/" KS_UNIT_FILE_PREFIX, name, NULL);
    g_autoptr(GString) text = g_string_new(NULL);

    if (ks_batch_text(&(struct ks_batch){&(struct ks_keyed_unit){sources->unit, id}, 1},
                      sources->family, &project, text, err) < 0)
        return -1;
    return ks_file_write_text(sources->folder, path, text->str, err);
}

static int add_artifact(void *artifacts, const struct ks_stored_build *build)
{
    struct ks_artifact kept = ks_artifact_intern(&build->artifact);

    /* Both become parts of paths and of code. */
    if (ks_hash_is_valid(kept.blob) && ks_hash_is_valid(kept.id))
        g_hash_table_insert(artifacts, GSIZE_TO_POINTER(build->unit),
                            g_memdup2(&kept, sizeof kept));
    return 0;
}

GHashTable *ks_artifacts_read(struct ks_store *store, const struct ks_stored_build *like,
                              struct ks_error *err)
{
    g_autoptr(GHashTable) artifacts = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    return ks_store_each_build(store, like, add_artifact, artifacts, err) < 0
               ? NULL
               : g_steal_pointer(&artifacts);
}
