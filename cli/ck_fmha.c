/* `ck-fmha`: stands in for Composable Kernel's generate.py, so it keeps that program's syntax and
 * exit statuses where they differ from the other commands'. */
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "generator/ck_fmha.h"
#include "util/file.h"

static const char help[] =
    "Usage: ksweep ck-fmha (--list_blobs FILE | --output_dir DIR) [OPTIONS]\n\n"
    "List or write Composable Kernel's FMHA sources, as its generate.py does.\n\n"
    "Options:\n"
    "  -l, --list_blobs FILE    write only the list of files\n"
    "  -o, --output_dir DIR     write the sources there\n"
    "  -a, --api LIST           of fwd, fwd_splitkv, fwd_appendkv and bwd (default: fwd)\n"
    "  -d, --direction LIST     the same\n"
    "  -f, --filter LIST        a pattern of kernel names for each API; COMBINE@MAIN for\n"
    "                           fwd_splitkv, and DOT_DO_O@CONVERT_DQ@MAIN for bwd\n"
    "  -m, --mask MODE          simplified (the default) or generic\n"
    "  -r, --receipt N          the kernels that one of CK's users needs (default: 0, all)\n\n"
    "Examples:\n"
    "  ksweep ck-fmha --api fwd,fwd_splitkv --list_blobs build/list.txt\n"
    "  ksweep ck-fmha --api bwd --receipt 3 --filter '@@*_d64_*' --output_dir build\n";

struct flags {
    const char *apis, *list, *folder, *filter, *mask, *receipt;
    bool wants_help;
};

static int read_flags(int argc, char **argv, struct flags *flags, struct ks_error *err)
{
    static const struct option options[] = {
        {"api", required_argument, NULL, 'a'},
        {"direction", required_argument, NULL, 'a'},
        {"list_blobs", required_argument, NULL, 'l'},
        {"output_dir", required_argument, NULL, 'o'},
        {"filter", required_argument, NULL, 'f'},
        {"mask", required_argument, NULL, 'm'},
        {"receipt", required_argument, NULL, 'r'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    static const char letters[] = "adlofmr";
    const char **values[] = {&flags->apis,   &flags->apis, &flags->list,   &flags->folder,
                             &flags->filter, &flags->mask, &flags->receipt};

    opterr = 0;
    for (int code; (code = getopt_long(argc, argv, ":a:d:l:o:f:m:r:h", options, NULL)) != -1;) {
        const char *letter = strchr(letters, code);

        if ((flags->wants_help = code == 'h'))
            return 0;
        if (code == '?' && optopt)
            return ks_fail(err, EINVAL, "unknown option -%c", optopt);
        if (!letter)
            return ks_fail(err, EINVAL, code == ':' ? "%s needs a value" : "unknown option %s",
                           argv[optind - 1]);
        /* Python takes -r=2 as it takes --receipt=2. */
        *values[letter - letters] = optarg + (optarg == argv[optind - 1] + 2 && *optarg == '=');
    }
    if (optind < argc)
        return ks_fail(err, EINVAL, "unexpected argument '%s'", argv[optind]);
    if (!flags->list && !flags->folder)
        return ks_fail(err, EINVAL, "give --list_blobs FILE or --output_dir DIR");
    return 0;
}

struct listing {
    GString *text;
    const char *prefix;
};

/* The folder of `path` with a slash after it, less empty and "." parts; "" if it has no other. */
static char *prefix_of(const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    GString *prefix = g_string_new(*path == '/' ? "/" : "");

    for (char **part = parts; part[0] && part[1]; part++)
        if (**part && strcmp(*part, ".") != 0)
            g_string_append_printf(prefix, "%s/", *part);
    return g_string_free(prefix, FALSE);
}

static int list_file(void *context, const char *name, const GString *text, struct ks_error *err)
{
    struct listing *listing = context;

    g_string_append_printf(listing->text, "%s%s\n", listing->prefix, name);
    return 0;
}

/* A file that is right already keeps its time, and so its object file. */
static int write_file(void *folder, const char *name, const GString *text, struct ks_error *err)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    size_t size;
    g_autofree char *old = ks_file_read(path, text->len, &size, NULL);

    if (old && size == text->len && memcmp(old, text->str, size) == 0)
        return 0;
    return ks_file_write(path, text->str, text->len, err);
}

static void warn(void *context, const char *text)
{
    ks_print_notice(text);
}

static int generate(const struct flags *flags, struct ks_error *err)
{
    struct ks_ck_fmha_request request = {flags->apis, flags->filter, flags->mask,
                                         .wants_names_only = flags->list != NULL};
    g_autofree char *receipt = g_strstrip(g_strdup(flags->receipt));

    if (!g_ascii_string_to_signed(receipt, 10, INT64_MIN, INT64_MAX, &request.receipt, NULL))
        return ks_fail(err, EINVAL, "--receipt takes a whole number, not '%s'", flags->receipt);
    if (!flags->list)
        return ks_ck_fmha_generate(
            &request, &(struct ks_ck_fmha_sink){write_file, warn, (void *)flags->folder}, err);

    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *prefix = prefix_of(flags->list);
    struct listing listing = {text, prefix};
    if (ks_ck_fmha_generate(&request, &(struct ks_ck_fmha_sink){list_file, warn, &listing}, err) <
        0)
        return -1;
    return ks_file_write_in_place(flags->list, text->str, err);
}

int ks_ck_fmha_command(int argc, char **argv)
{
    struct flags flags = {.apis = "fwd", .filter = "", .mask = "simplified", .receipt = "0"};
    struct ks_error err;

    if (read_flags(argc, argv, &flags, &err) < 0)
        return ks_complain_of_usage("%s; see `ksweep ck-fmha --help`", err.text);
    if (flags.wants_help) {
        (void)fputs(help, stdout);
        return ks_finish_output(KS_EXIT_DONE);
    }
    if (generate(&flags, &err) == 0)
        return KS_EXIT_DONE;
    ks_print_notice(err.text);
    return KS_EXIT_FAILED;
}
