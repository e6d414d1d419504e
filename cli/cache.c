/* `cache`: what the compile cache holds, and emptying it. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/command.h"
#include "util/blobs.h"
#include "util/cache_size.h"

int ks_cache_command(int argc, char **argv)
{
    bool clear = false;
    int64_t limit_bytes;
    struct ks_error err;

    ks_parse_arguments(
        argc, argv,
        &(struct ks_usage){
            NULL,
            "Show where the compile cache is and how much it holds. XDG_CACHE_HOME moves it, and\n"
            "KSWEEP_CACHE_LIMIT sets its size (default: 20G). Clearing it is safe during a run.",
            "  ksweep cache\n"
            "  ksweep cache --clear\n",
            (const struct ks_flag[]){{"clear", KS_FLAG_SWITCH, &clear, NULL, "remove every entry"},
                                     {0}}});
    if (ks_cache_limit(&limit_bytes, &err) < 0)
        return ks_complain(&err);

    struct ks_cache_size size = ks_cache_trim(clear ? -1 : INT64_MAX);
    g_autofree char *root = ks_cache_root();
    g_autofree char *used = g_format_size_full((guint64)size.bytes, G_FORMAT_SIZE_IEC_UNITS);
    g_autofree char *limit = g_format_size_full((guint64)limit_bytes, G_FORMAT_SIZE_IEC_UNITS);
    printf("%s: %" PRId64 " files, %s of %s\n", root, size.files, used, limit);
    if (!clear || !size.files)
        return ks_finish_output(KS_EXIT_DONE);
    ks_error_set(&err, EACCES, "some files in %s cannot be removed", root);
    return ks_complain(&err);
}
