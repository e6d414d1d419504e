/* `list`: a campaign's instances, without compiling any. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/campaign.h"
#include "cli/command.h"
#include "generator/campaign.h"
#include "util/intern.h"
#include "worker/survey.h"

static bool print_instance(void *family, int64_t index)
{
    const struct ks_space *space = ks_family_space(family);
    g_autoptr(GString) line = g_string_new(NULL);
    struct ks_value values[KS_MAX_PARAMETERS];
    size_t count;
    const struct ks_parameter *parameters = ks_space_parameters(space, &count);

    ks_space_values(space, index, values);
    ks_family_instance_name(family, index, line);
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(line, "%c%s=", i ? ' ' : '\t', parameters[i].name);
        ks_value_append(line, values[i]);
    }
    return puts(line->str) >= 0;
}

/* That of the device which `run` would take. */
static const char *default_arch(unsigned backends)
{
    for (const enum ks_backend *gpu = ks_backend_order; *gpu != KS_BACKEND_CPU; gpu++) {
        g_autoptr(ks_message) answer = backends & 1U << *gpu ? ks_survey(*gpu) : NULL;
        const struct ks_found *found = answer ? answer->body : NULL;

        if (found && found->device_count)
            return ks_intern(found->devices[0].model.arch);
    }
    if (backends & 1U << KS_BACKEND_CPU)
        return "cpu";
    const char *arch = backends & 1U << KS_BACKEND_HIP ? "gfx942" : "sm_90a";
    ks_print_noticef("no GPU here, so listing for %s; --target names another", arch);
    return arch;
}

int ks_list_command(int argc, char **argv)
{
    const char *arch = NULL, *defaults[1 << KS_BACKEND_COUNT] = {NULL};
    bool only_count = false;
    int64_t total = 0;
    struct ks_error err;
    const char *path = ks_parse_arguments(
        argc, argv,
        &(struct ks_usage){
            "FILE",
            "Print each instance of a campaign or family that meets its constraints, one to a "
            "line.",
            "  ksweep list examples/gemm.yaml\n"
            "  ksweep list examples/gemm.yaml --count --target gfx942\n",
            (const struct ks_flag[]){
                {"count", KS_FLAG_SWITCH, &only_count, NULL, "print only how many there are"},
                {"target", KS_FLAG_TEXT, &arch, "ARCH",
                 "such as gfx942, sm_90a or cpu (default: the device that `run` would use)"},
                {0}}});
    g_autoptr(ks_campaign) campaign = ks_load_campaign(path, true, &err);

    if (!campaign)
        return ks_complain(&err);
    for (const struct ks_sweep *sweep = campaign->sweeps;
         sweep < campaign->sweeps + campaign->sweep_count; sweep++) {
        struct ks_target target;

        if (!arch && !defaults[sweep->backends])
            defaults[sweep->backends] = default_arch(sweep->backends);
        if (ks_target_parse(arch ? arch : defaults[sweep->backends], &target, &err) < 0)
            return ks_complain(&err);
        g_autoptr(ks_family) family = ks_sweep_open(sweep, &target, &err);
        int64_t count = family ? ks_space_walk(ks_family_space(family),
                                               only_count ? NULL : print_instance, family, &err)
                               : -1;
        if (count < 0)
            return ks_complain(&err);
        if (__builtin_add_overflow(total, count, &total))
            return ks_complain_of_usage("%s: the sweeps have 2^63 instances or more", sweep->place);
    }
    if (only_count)
        printf("%" PRId64 "\n", total);
    return ks_finish_output(KS_EXIT_DONE);
}
