/* The compilers that this host has, for `doctor`. */
#include "worker/compile/pool.h"
#include "worker/compile/rtc.h"
#include "worker/compile/style.h"

#define LINE "  %-5s %-7s "

static bool describe_rtc(const struct ks_style *style, FILE *out)
{
    struct ks_rtc rtc;
    struct ks_error err;
    int major = 0, minor = 0;
    bool found = ks_rtc_open(style->backend, &rtc, &err) == 0;

    (void)fprintf(out, LINE, ks_backend_name(style->backend), style->name);
    if (found) {
        rtc.version(&major, &minor);
        (void)fprintf(out, "interface %d.%d, at %s\n", major, minor, rtc.path);
    } else
        (void)fprintf(out, "%s; %s\n", err.text, style->advice);
    return found;
}

static bool describe_programs(const struct ks_style *style, FILE *out)
{
    g_autoptr(GPtrArray) commands = ks_style_commands(style, NULL);
    const char *backend = ks_backend_name(style->backend);

    for (guint i = 0; i < commands->len; i++) {
        const char *command = commands->pdata[i];
        g_auto(ks_run) run = {0};
        g_autofree char *version = ks_command_version(command, &run);

        if (version) {
            (void)fprintf(out, LINE "%s, at %s\n", backend, style->name, version, command);
            return true;
        }
    }
    (void)fprintf(out, LINE "not found; %s\n", backend, style->name, style->advice);
    return false;
}

unsigned ks_compilers_describe(FILE *out)
{
    unsigned backends = 0;

    for (const struct ks_style *style = ks_styles; style->name; style++) {
        if (style > ks_styles && g_str_equal(style->name, style[-1].name))
            continue;
        if (style->is_rtc ? describe_rtc(style, out) : describe_programs(style, out))
            backends |= 1U << style->backend;
    }
    return backends;
}
