/* `extract`: from a profile to a campaign that tunes its hot operators. */
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "util/terminal.h"
#include "workload/profile/extraction.h"
#include "workload/profile/operation.h"

/* `given` is a YAML map, or the path of a file with one. */
static int take_shapes(struct ks_profile *profile, const char *given, struct ks_error *err)
{
    g_autoptr(ks_doc) doc = ks_doc_create();
    const struct ks_node *shapes = *given == '{'
                                       ? ks_doc_parse(doc, "--shapes", given, strlen(given), err)
                                       : ks_doc_read(doc, given, err);

    if (shapes && ks_extraction_take_shapes(profile, shapes, err) == 0)
        return 0;
    err->code = EINVAL;
    return -1;
}

static void print_entry(const struct ks_profile *profile, const struct ks_extraction_entry *entry)
{
    const struct ks_hotspot *hotspot = entry->hotspot;
    g_autoptr(GString) what = g_string_new(NULL);

    if (ks_operation_has_shape(&hotspot->operation))
        ks_operation_append(what, &hotspot->operation);
    else
        g_string_printf(what, "%.60s", hotspot->name);
    ks_terminal_line(stdout, "%4zu %5.1f%%  %-16s %s: %s", hotspot->rank,
                     ks_profile_share(profile, hotspot->time_ns), hotspot->operation.type->name,
                     what->str, entry->folder ? entry->folder->family_path : entry->reason);
    for (size_t i = 0; entry->folder && i < entry->folder->notes->len; i++)
        ks_terminal_line(stdout, "%13s%s", "", (const char *)entry->folder->notes->pdata[i]);
}

static void print_entries(const struct ks_extraction *plan, bool have_folders, const char *title)
{
    for (size_t i = 0; i < plan->entries->len; i++) {
        const struct ks_extraction_entry *entry =
            &g_array_index(plan->entries, struct ks_extraction_entry, i);

        if (have_folders != (entry->folder != NULL))
            continue;
        (void)fputs(title, stdout);
        title = "";
        print_entry(plan->profile, entry);
    }
}

static int conclude(const struct ks_extraction *plan, const char *out)
{
    g_autofree char *campaign = g_build_filename(out, KS_EXTRACTION_CAMPAIGN, NULL);
    g_autofree char *quoted = g_shell_quote(campaign);
    bool lacks_shape = false;

    for (size_t i = 0; i < plan->entries->len; i++)
        lacks_shape |= g_array_index(plan->entries, struct ks_extraction_entry, i).lacks_shape;
    print_entries(plan, true, "Extracted:\n");
    print_entries(plan, false, "Not extracted:\n");
    if (plan->folder_count)
        ks_terminal_line(stdout, "The folders cover %.1f%% of the GPU time. Next: ksweep run %s",
                         ks_profile_share(plan->profile, plan->covered_ns), quoted);

    int status = ks_finish_output(plan->folder_count ? KS_EXIT_DONE : KS_EXIT_FAILED);
    if (lacks_shape)
        ks_print_notice("some shapes are missing: give them with --shapes, or record a PyTorch "
                        "trace with record_shapes=True and without graphs");
    if (!plan->folder_count)
        ks_print_notice("nothing was extracted");
    return status;
}

int ks_extract_command(int argc, char **argv)
{
    const char *out = NULL, *type = NULL, *shapes = NULL;
    bool all = false, force = false, no_test_sizes = false;
    int64_t top = 0;
    struct ks_error err;
    const char *path = ks_parse_arguments(
        argc, argv,
        &(struct ks_usage){
            "FILE",
            "Write an editable kernel folder for each hot operator of a profile, and a campaign "
            "that\ntunes them all. FILE is as for `ksweep profile`.",
            "  ksweep extract trace.json.gz --out hot && ksweep run hot/campaign.yaml\n"
            "  ksweep extract stats.csv --out hot --shapes '{1: {m: 16, n: 4096, k: 4096, dtype: "
            "bf16}}'\n",
            (const struct ks_flag[]){
                {"out", KS_FLAG_TEXT, &out, "DIR", "where to write", .is_required = true},
                {"top", KS_FLAG_INTEGER, &top, "N",
                 "only the first N operators of a supported type (default: all)", 1, INT32_MAX},
                {"all", KS_FLAG_SWITCH, &all, NULL, "also operators with under 0.1% of the time"},
                {"kernel-type", KS_FLAG_TEXT, &type, "TYPE", "only this type, such as matmul"},
                {"shapes", KS_FLAG_TEXT, &shapes, "MAP",
                 "shapes by rank where the profile has none: YAML in {...}, or a file"},
                {"no-test-sizes", KS_FLAG_SWITCH, &no_test_sizes, NULL,
                 "leave out the half and double sizes"},
                {"force", KS_FLAG_SWITCH, &force, NULL, "also replace files that you have edited"},
                {0}}});
    g_autoptr(ks_profile) profile = ks_profile_read(path, &err);

    if (!profile || (shapes && take_shapes(profile, shapes, &err) < 0))
        return ks_complain(&err);
    ks_print_notices(profile->notes);

    g_autoptr(ks_extraction) plan = ks_extraction_make(
        profile, (struct ks_extraction_request){type, (size_t)top, !no_test_sizes, all}, &err);
    if (!plan || ks_extraction_write(plan, out, force, &err) < 0)
        return ks_complain(&err);
    return conclude(plan, out);
}
