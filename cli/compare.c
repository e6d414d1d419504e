/* `compare`: what got faster, slower or broken between two runs. */
#include "report/compare.h"

#include "cli/command.h"
#include "report/noise.h"

static int parse_noise(const char *text, double *noise, struct ks_error *err)
{
    char *end;

    *noise = text ? g_ascii_strtod(text, &end) / 100 : KS_USUAL_NOISE;
    if (text && (end == text || end[*end == '%'] || !(*noise >= 0 && *noise <= 1)))
        return ks_fail(err, EINVAL, "--noise takes a percentage from 0 to 100, not '%s'", text);
    return 0;
}

int ks_compare_command(int argc, char **argv)
{
    const char *format = "text", *noise_text = NULL;
    int64_t campaigns[KS_SIDES] = {0};
    struct ks_error err;
    bool as_json;
    double noise;
    const char *const *folders = ks_parse_operands(
        argc, argv,
        &(struct ks_usage){
            "DIR DIR",
            "Compare the winners of two runs, shape by shape, and say what else differs.\n\n"
            "The exit status is 1 if the second is slower beyond the noise, lost a winner, or has "
            "an\ninstance that no longer passes.",
            "  ksweep compare old-out new-out\n"
            "  ksweep compare ksweep-out ksweep-out --before 1 --format json\n",
            (const struct ks_flag[]){
                {"format", KS_FLAG_TEXT, &format, "text|json", "(default: text)"},
                {"noise", KS_FLAG_TEXT, &noise_text, "PERCENT",
                 "the standard deviation of a time between runs (default: 0.7)"},
                {"before", KS_FLAG_INTEGER, &campaigns[KS_BEFORE], "ID",
                 "the first store's campaign (default: its latest)", 1, INT64_MAX},
                {"after", KS_FLAG_INTEGER, &campaigns[KS_AFTER], "ID",
                 "the second store's campaign (default: its latest)", 1, INT64_MAX},
                {0}},
            .more_operands = 1});

    if (!folders[KS_AFTER])
        return ks_complain_of_usage("compare needs two stores; see `ksweep compare --help`");
    if (ks_parse_format(format, "text", &as_json, &err) < 0 ||
        parse_noise(noise_text, &noise, &err) < 0)
        return ks_complain(&err);
    g_autoptr(ks_store) before = ks_store_snapshot(folders[KS_BEFORE], &err);
    g_autoptr(ks_store) after = before ? ks_store_snapshot(folders[KS_AFTER], &err) : NULL;
    g_autoptr(ks_comparison) comparison =
        after ? ks_compare((struct ks_store *[]){before, after}, campaigns, noise, &err) : NULL;

    if (!comparison)
        return ks_complain(&err);
    (as_json ? ks_comparison_write_json : ks_comparison_write_text)(comparison, stdout);
    return ks_finish_output(comparison->has_regression ? KS_EXIT_FAILED : KS_EXIT_DONE);
}
