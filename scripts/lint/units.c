/* Usage: lint-units FOLDER FILE
 *
 * Writes the sources of a campaign or family under FOLDER, and prints what a linter needs to read
 * them: for each back end, the first and the last instance, the reference and the vendors'
 * baselines. A line is "KIND SOURCE FLAGS...", where KIND is a back end, with "-host" after it for
 * code that launches kernels itself. */
#include <stdio.h>

#include "generator/campaign.h"
#include "generator/unit.h"
#include "util/file.h"
#include "util/hash.h"
#include "worker/compile/scratch.h"

/* The newest that clang 14 knows of AMD's. */
static const char *const archs[KS_BACKEND_COUNT] = {
    [KS_BACKEND_CPU] = "x86-64-v3", [KS_BACKEND_CUDA] = "sm_90a", [KS_BACKEND_HIP] = "gfx90a"};

static int print_unit(const char *folder, const struct ks_family *family, int64_t unit,
                      struct ks_error *err)
{
    const struct ks_recipe recipe = ks_unit_recipe(family, unit);
    enum ks_backend backend = ks_family_facts(family)->target.backend;
    g_autoptr(GString) macros = g_string_new(NULL);
    int64_t instance;

    if (ks_family_instance_of(family, unit, &instance, err) < 0 ||
        ks_family_macros(family, instance, macros, err) < 0)
        return -1;
    for (const char *const *flag = recipe.flags; *flag; flag++) {
        g_auto(GStrv) parts = g_strsplit(*flag, "=", 2);

        if (g_str_has_prefix(*flag, "-D"))
            g_string_append_printf(macros, "#define %s %s\n", *parts + 2,
                                   parts[1] ? parts[1] : "1");
    }

    g_autofree char *header =
        g_strdup_printf("%s/%s.h", folder, ks_hash_of(macros->str, macros->len).hex);
    printf("%s%s %s/bundle/%s -include %s", ks_backend_name(backend),
           recipe.is_library && backend != KS_BACKEND_CPU ? "-host" : "", folder, recipe.source,
           header);
    for (const char *const *include = recipe.include; *include; include++)
        printf(" -I%s/bundle/%s", folder, *include);
    printf(" -I%s/ksweep/bare\n", folder);
    return ks_file_write(header, macros->str, macros->len, err);
}

static bool note_instance(void *last, int64_t index)
{
    *(int64_t *)last = index;
    return true;
}

static int print_family(const char *folder, const struct ks_family *family, struct ks_error *err)
{
    const struct ks_family_facts *facts = ks_family_facts(family);
    int64_t first, last;

    if (ks_family_instance_of(family, KS_UNIT_REFERENCE, &first, err) < 0 ||
        ks_space_walk(ks_family_space(family), note_instance, &last, err) < 0 ||
        print_unit(folder, family, first, err) < 0 || print_unit(folder, family, last, err) < 0 ||
        (facts->recipe.reference_entry && print_unit(folder, family, KS_UNIT_REFERENCE, err) < 0))
        return -1;
    for (size_t i = 0; i < facts->baseline_count; i++)
        if (print_unit(folder, facts->baselines[i], 0, err) < 0)
            return -1;
    return 0;
}

static int print_sweep(const char *root, const struct ks_sweep *sweep, struct ks_error *err)
{
    g_autofree char *folder = g_build_filename(root, sweep->hash.hex, NULL);

    if (ks_scratch_fill(folder, &sweep->spec, err) < 0)
        return -1;
    for (int backend = 0; backend < KS_BACKEND_COUNT; backend++) {
        struct ks_target target;

        if (!(sweep->backends & 1U << backend))
            continue;
        if (ks_target_parse(archs[backend], &target, err) < 0)
            return -1;

        g_autoptr(ks_family) family = ks_sweep_open(sweep, &target, err);
        if (!family || print_family(folder, family, err) < 0)
            return -1;
    }
    return 0;
}

int main(int argc, char **argv)
{
    struct ks_error err = {.text = "usage: lint-units FOLDER FILE"};
    g_autoptr(ks_campaign) campaign = argc == 3 ? ks_campaign_load(argv[2], &err) : NULL;
    int status = campaign ? 0 : -1;

    for (size_t i = 0; status == 0 && i < campaign->sweep_count; i++)
        status = print_sweep(argv[1], &campaign->sweeps[i], &err);
    if (status < 0)
        fprintf(stderr, "%s\n", err.text);
    return status < 0;
}
