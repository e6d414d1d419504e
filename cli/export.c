/* `export`: the winners, as a table or as a C library. */
#include "cli/command.h"
#include "export/library.h"
#include "store/merge.h"
#include "util/terminal.h"

static int write_library(const struct ks_catalog *catalog, const char *folder, struct ks_error *err)
{
    int missing = ks_library_write(catalog, folder, err);

    if (missing < 0)
        return -1;
    ks_catalog_write_summary(catalog, stdout);
    if (missing)
        ks_terminal_line(stdout,
                         "Compiled kernels that are not in this machine's cache: %d. `make` will "
                         "compile them, and say if its compiler differs.",
                         missing);
    ks_terminal_line(stdout, "Wrote %s; `make` there builds lib%s.", folder, catalog->options.name);
    return 0;
}

int ks_export_command(int argc, char **argv)
{
    struct ks_catalog_options options = {.name = "tuned"};
    const char *format = "c", *out = NULL, *device = NULL;
    struct ks_error err;
    bool as_json;
    const char *const *folders = ks_parse_operands(
        argc, argv,
        &(struct ks_usage){
            "DIR...",
            "Write the winners as a C library that builds without ksweep, or print them as a "
            "table.\n"
            "Several stores are merged first.\n\n"
            "The exit status is 1 if a shape is left with no kernel; the rest is still written.",
            "  ksweep export ksweep-out --out tuned && make -C tuned\n"
            "  ksweep export ksweep-out --max-kernels 4 --format json\n",
            (const struct ks_flag[]){
                {"format", KS_FLAG_TEXT, &format, "c|json", "(default: c)"},
                {"out", KS_FLAG_TEXT, &out, "FOLDER", "for the library (default: its name)"},
                {"name", KS_FLAG_TEXT, &options.name, "NAME",
                 "of the library, and the start of its functions' (default: tuned)"},
                {"max-kernels", KS_FLAG_INTEGER, &options.most_kernels, "K",
                 "for each function and device model, the K that lose least", 1, INT32_MAX},
                {"device", KS_FLAG_TEXT, &device, "cpu|gpu|cuda|hip",
                 "the back end, if there are results for several"},
                {"campaign", KS_FLAG_INTEGER, &options.campaign, "ID",
                 "an earlier campaign in the same store (default: the latest)", 1, INT64_MAX},
                {0}},
            .more_operands = INT_MAX});

    if (ks_parse_format(format, "c", &as_json, &err) < 0 ||
        ks_parse_device(device, false, &options.backends, &err) < 0)
        return ks_complain(&err);
    if (!g_regex_match_simple("^[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*\\z", options.name, G_REGEX_RAW,
                              0))
        return ks_complain_of_usage("--name takes a name for C, such as my_kernels, not '%s'",
                                    options.name);
    if (as_json && out)
        return ks_complain_of_usage("--format json prints its table, so it has no --out");
    g_autoptr(ks_store) store = ks_store_merge(folders, &err);
    g_autoptr(ks_catalog) catalog = store ? ks_catalog_read(store, &options, &err) : NULL;

    if (!catalog || (!as_json && write_library(catalog, out ? out : options.name, &err) < 0))
        return ks_complain(&err);
    if (as_json)
        ks_catalog_write_json(catalog, stdout);
    return ks_finish_output(catalog->without_kernel ? KS_EXIT_FAILED : KS_EXIT_DONE);
}
