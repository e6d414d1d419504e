#include "worker/compile/toolchain.h"

#include <string.h>
#include <unistd.h>

#include "util/blobs.h"
#include "util/file.h"
#include "worker/compile/rtc.h"
#include "worker/compile/style.h"

struct rtc_call {
    struct ks_rtc rtc;
    const char *name, *text, *output;
    char **flags;
};

void ks_project_run(const struct ks_project *project, const char *command, const char *text,
                    const char *extension, const char *flags, const char *more_flags,
                    struct ks_run *run)
{
    /* Beside the sources, so that every path that the compiler sees is the bundle's own. */
    g_autofree char *name = g_strdup_printf("ksweep-unit-%d%s", getpid(), extension);
    g_autofree char *path = g_build_filename(project->folder, name, NULL);
    g_autoptr(GPtrArray) arguments = ks_arguments_create();
    struct ks_error err;

    if (ks_file_write(path, text, strlen(text), &err) < 0) {
        ks_run_fail(run, KS_BROKEN, "%s", err.text);
        return;
    }
    /* The unit comes first, since a linker takes from a library only what is already wanted. */
    ks_arguments_add(arguments, command);
    ks_arguments_add(arguments, name);
    ks_arguments_add(arguments, flags);
    ks_arguments_add(arguments, more_flags);
    ks_run_program(project->folder, ks_arguments_finish(arguments), run);
    unlink(path);
}

static bool call_rtc(const void *context, GString *log)
{
    const struct rtc_call *call = context;

    return ks_rtc_compile(&call->rtc, call->name, call->text, call->flags, call->output, log);
}

static void compile_with_rtc(const struct ks_toolchain *toolchain, const struct ks_project *project,
                             const char *text, const char *output, bool isolated,
                             struct ks_run *run)
{
    g_autoptr(GPtrArray) flags = ks_arguments_create();
    struct rtc_call call = {.name = toolchain->name ? toolchain->name : "ksweep-unit.cu",
                            .text = text,
                            .output = output};
    struct ks_error err;

    ks_arguments_add(flags, toolchain->flags);
    call.flags = ks_arguments_finish(flags);
    if (ks_rtc_open(project->target.backend, &call.rtc, &err) < 0)
        ks_run_fail(run, KS_BROKEN, "%s", err.text);
    else
        ks_run_step(project->folder, call_rtc, &call, isolated, run);
}

void ks_toolchain_compile(const struct ks_toolchain *toolchain, const struct ks_project *project,
                          const char *text, bool isolated, struct ks_run *run)
{
    const struct ks_style *style = &ks_styles[toolchain->style];
    g_autofree char *output = g_strdup_printf("../tmp/artifact-%d", getpid());
    g_autofree char *path = g_build_filename(project->folder, output, NULL);
    struct ks_error err;

    unlink(path);
    if (style->is_rtc)
        compile_with_rtc(toolchain, project, text, output, isolated, run);
    else {
        g_autofree char *flags = g_strconcat(style->build_flags, " -o ", output, NULL);

        ks_project_run(project, toolchain->command, text, style->extension, toolchain->flags, flags,
                       run);
    }
    if (run->verdict == KS_COMPILED) {
        g_free(run->output);
        run->output = ks_file_read(path, KS_BLOB_MAX_BYTES, &run->size, &err);
        if (!run->output)
            ks_run_fail(run, KS_REFUSED, "the compiler left no artifact\n%s", err.text);
    }
    unlink(path);
}
