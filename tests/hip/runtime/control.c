#include "tests/hip/runtime/control.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/hip/runtime/gpu.h"

int control_gpu_count(void)
{
    const char *count = g_getenv("STAND_IN_GPUS");

    return count ? (int)g_ascii_strtoll(count, NULL, 10) : 1;
}

char *control_path(const char *name)
{
    return g_strdup_printf("%s/%d.%s", g_getenv("STAND_IN_FOLDER"), gpu_current(), name);
}

bool control_is_on(const char *name)
{
    g_autofree char *path = control_path(name);

    return access(path, F_OK) == 0;
}

bool control_take(const char *name)
{
    g_autofree char *path = control_path(name);

    return unlink(path) == 0;
}

void control_hold(void)
{
    static int calls;
    g_autofree char *path = control_path("hold");
    g_autofree char *first = NULL;

    calls++;
    if (!g_file_get_contents(path, &first, NULL, NULL) || calls < g_ascii_strtoll(first, NULL, 10))
        return;
    control_note("waits");
    while (control_is_on("hold"))
        g_usleep(2000);
}

void control_note(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *what = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *line = g_strdup_printf("%d %s\n", gpu_current(), what);
    if (g_quark_try_string(line))
        return;
    g_quark_from_string(line);

    g_autofree char *path = g_build_filename(g_getenv("STAND_IN_FOLDER"), "journal", NULL);
    FILE *journal = fopen(path, "ae");
    if (!journal || fputs(line, journal) < 0 || fclose(journal))
        g_error("cannot write %s", path);
}
