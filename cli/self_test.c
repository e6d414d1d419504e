#include "cli/self_test.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "report/self_test.h"
#include "util/embedded.h"
#include "util/file.h"
#include "util/terminal.h"

#define FOLDER "self-test/"

static int write_campaign(const char *folder, struct ks_error *err)
{
    for (const struct ks_embedded *file = ks_embedded_files; file->path; file++) {
        if (g_str_has_prefix(file->path, FOLDER) &&
            ks_file_write_text(folder, file->path + strlen(FOLDER), file->text, err) < 0)
            return -1;
    }
    return 0;
}

static int run_campaign(const char *folder, const struct ks_self_test_flags *flags)
{
    g_autofree char *campaign = g_build_filename(folder, "campaign.yaml", NULL);
    const char *passed[][2] = {
        {"--out", folder},           {"--top", "1"},
        {"--budget", "4"},           {"--timeout", flags->timeout ? flags->timeout : "10"},
        {"--device", flags->device}, {"--jobs", flags->jobs}};
    const char *words[3 + 2 * G_N_ELEMENTS(passed)] = {"run", campaign};
    int count = 2;

    for (size_t i = 0; i < G_N_ELEMENTS(passed); i++) {
        if (passed[i][1]) {
            words[count++] = passed[i][0];
            words[count++] = passed[i][1];
        }
    }
    optind = 0; /* getopt starts afresh */
    return ks_run_command(count, (char **)words);
}

int ks_self_test(const struct ks_self_test_flags *flags)
{
    g_autofree char *folder = g_build_filename(g_get_tmp_dir(), "ksweep-self-test-XXXXXX", NULL);
    struct ks_error err;

    if (!g_mkdtemp(folder)) {
        ks_error_set_errno(&err, "cannot make a folder in %s", g_get_tmp_dir());
        return ks_complain(&err);
    }
    printf("\nThe self-test sweeps a few instances. Three are planted to fail.\n\n");
    (void)fflush(stdout);

    int status = write_campaign(folder, &err) < 0 ? ks_complain(&err) : run_campaign(folder, flags);
    if (status != KS_EXIT_DONE && status != KS_EXIT_FAILED) {
        ks_file_remove_tree(folder);
        return status;
    }
    printf("\nSelf-test:\n");
    int failures = ks_self_test_judge(folder, stdout, &err);
    if (failures < 0)
        ks_complain(&err);
    if (failures || status != KS_EXIT_DONE) {
        ks_terminal_line(stdout, "The self-test FAILED. Please send us all of this output, and %s.",
                         folder);
        return KS_EXIT_FAILED;
    }
    printf(
        "The self-test passed. If this device is new to us, please send us all of this output.\n");
    ks_file_remove_tree(folder);
    return KS_EXIT_DONE;
}
