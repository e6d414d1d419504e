/* `report`: a store's rankings, also while its campaign runs. */
#include "report/report.h"

#include "cli/command.h"
#include "store/merge.h"

int ks_report_command(int argc, char **argv)
{
    struct ks_report_options options = {.format = "text", .top = 10};
    struct ks_error err;
    const char *const *folders = ks_parse_operands(
        argc, argv,
        &(struct ks_usage){
            "DIR...",
            "Print the rankings in the store that --out named. This also works during a run.\n"
            "Several stores are merged, with one row for each result.",
            "  ksweep report ksweep-out --top 0\n"
            "  ksweep report results --format csv > results.csv\n"
            "  ksweep report results --format html > results.html\n"
            "  ksweep report node1-out node2-out\n",
            (const struct ks_flag[]){
                {"format", KS_FLAG_TEXT, &options.format, "text|json|csv|html|t4",
                 "(default: text)"},
                {"top", KS_FLAG_INTEGER, &options.top, "N",
                 "rows in each text table; 0 for all (default: 10)", 0, INT32_MAX},
                {"campaign", KS_FLAG_INTEGER, &options.campaign, "ID",
                 "an earlier campaign in the same store (default: the latest)", 1, INT64_MAX},
                {0}},
            .more_operands = INT_MAX});

    if (ks_report_check_format(options.format, &err) < 0)
        return ks_complain(&err);
    g_autoptr(ks_store) store = ks_store_merge(folders, &err);
    if (!store || ks_report_write(store, &options, stdout, NULL, &err) < 0)
        return ks_complain(&err);
    return ks_finish_output(KS_EXIT_DONE);
}
