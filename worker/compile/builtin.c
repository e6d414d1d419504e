#include "worker/compile/builtin.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "worker/compile/prelude.h"
#include "worker/compile/style.h"

#define READY "../tmp/builtin.pch"
#define CLAIM "../tmp/builtin.claim"

/* hiprtc cannot be told where to write. But with -save-temps its first step's output stays in the
 * working folder, even though the next step then fails on it. */
#define MAKE " -save-temps -Xclang -emit-pch " KS_CLANG_SELF_CONTAINED
#define NAME "ksweep-builtin" /* not a unit's, or clang could take the copy inside for the unit */
#define MADE NAME "-hip-amdgcn-amd-amdhsa-%s.hipi"

static char *loading(const struct ks_toolchain *toolchain, const char *file)
{
    return g_strconcat(toolchain->flags, " -include-pch ", file, NULL);
}

static bool compiles(const struct ks_toolchain *toolchain, const struct ks_project *project,
                     const char *flags, const char *name, const char *text)
{
    struct ks_toolchain with_flags = *toolchain;
    g_auto(ks_run) run = {0};

    with_flags.flags = flags;
    with_flags.name = name;
    ks_toolchain_compile(&with_flags, project, text, true, &run);
    return run.verdict == KS_COMPILED;
}

static void make(const struct ks_toolchain *toolchain, const struct ks_project *project,
                 const char *ready)
{
    g_autofree char *claim = g_build_filename(project->folder, CLAIM, NULL);
    g_autofree char *name = g_strdup_printf(MADE, project->target.processor);
    g_autofree char *made = g_build_filename(project->folder, name, NULL);
    g_autofree char *making = g_strconcat(toolchain->flags, MAKE, NULL);
    g_autofree char *trying = loading(toolchain, name);
    int fd = open(claim, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (fd < 0)
        return;
    close(fd);
    compiles(toolchain, project, making, NAME ".cu", "\n");
    if (compiles(toolchain, project, trying, NULL, "__global__ void ksweep_probe() {}\n"))
        (void)rename(made, ready);
}

char *ks_builtin_flags(const struct ks_toolchain *toolchain, const struct ks_project *project,
                       bool may_make)
{
    if (!ks_styles[toolchain->style].is_rtc || project->target.backend != KS_BACKEND_HIP)
        return NULL;
    g_autofree char *ready = g_build_filename(project->folder, READY, NULL);

    if (may_make)
        make(toolchain, project, ready);
    return access(ready, R_OK) == 0 ? loading(toolchain, READY) : NULL;
}
