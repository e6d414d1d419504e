/* NVRTC or hiprtc as a program, for the compile line that `reproduce` writes. */
#include "worker/compile/rtc.h"

#include <stdio.h>

#include "cli/command.h"
#include "export/sources.h"
#include "util/blobs.h"
#include "util/file.h"

int ks_rtc_command(int argc, char **argv)
{
    int backend = argc >= 5 && g_str_equal(argv[argc - 2], "-o") ? ks_backend_find(argv[1]) : -1;
    g_autoptr(GString) log = g_string_new(NULL);
    struct ks_error err;
    struct ks_rtc rtc;

    if (backend <= KS_BACKEND_CPU)
        return ks_complain_of_usage("usage: ksweep " KS_RTC_COMMAND
                                    " cuda|hip UNIT FLAGS... -o OUTPUT");
    g_autofree char *text = ks_file_read(argv[2], KS_BLOB_MAX_BYTES, NULL, &err);

    if (!text || ks_rtc_open(backend, &rtc, &err) < 0)
        return ks_complain(&err);
    argv[argc - 2] = NULL;
    if (ks_rtc_compile(&rtc, "ksweep-unit.cu", text, argv + 3, argv[argc - 1], log))
        return KS_EXIT_DONE;
    ks_print_notice(log->str);
    return KS_EXIT_FAILED;
}
