#include "cli/command.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "generator/target.h"
#include "proto/message.h"
#include "util/host.h"
#include "util/span.h"
#include "util/spelling.h"
#include "util/terminal.h"

#define MAX_FLAGS 32
#define FIRST_FLAG_CODE 256

void ks_print_notice(const char *text)
{
    ks_terminal_lines(stderr, "ksweep: ", text);
}

void ks_print_notices(const GPtrArray *texts)
{
    for (guint i = 0; i < texts->len; i++)
        ks_print_notice(texts->pdata[i]);
}

void ks_print_noticef(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    ks_print_notice(text);
}

int ks_complain(const struct ks_error *err)
{
    ks_print_notice(err->text);
    return err->code == EINVAL ? KS_EXIT_USAGE : KS_EXIT_FAILED;
}

int ks_finish_output(int status)
{
    struct ks_error err;

    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    ks_error_set_errno(&err, "cannot write the output");
    return ks_complain(&err);
}

static _Noreturn __attribute__((format(printf, 2, 3))) void refuse(const char *command,
                                                                   const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char cause[1024];
    g_vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    exit(ks_complain_of_usage("%s; see `ksweep %s --help`", cause, command));
}

static _Noreturn void print_help(const char *command, const struct ks_usage *usage,
                                 const struct ks_flag *const *flags, size_t count)
{
    size_t columns = 0;

    for (size_t i = 0; i < count; i++)
        columns = MAX(columns, strlen(flags[i]->name) +
                                   (flags[i]->placeholder ? 1 + strlen(flags[i]->placeholder) : 0));
    printf("Usage: ksweep %s%s%s", command, usage->operand ? " " : "",
           usage->operand ? usage->operand : "");
    for (size_t i = 0; i < count; i++)
        if (flags[i]->is_required)
            printf(" --%s %s", flags[i]->name, flags[i]->placeholder);
    printf("%s\n\n%s\n%s", count ? " [OPTIONS]" : "", usage->summary, count ? "\nOptions:\n" : "");
    for (size_t i = 0; i < count; i++) {
        g_autofree char *form = g_strjoin(" ", flags[i]->name, flags[i]->placeholder, NULL);

        printf("  --%-*s  %s\n", (int)columns, form, flags[i]->help);
    }
    printf("\nExamples:\n%s", usage->examples);
    exit(ks_finish_output(KS_EXIT_DONE));
}

static void set_flag(const char *command, const struct ks_flag *flag, const char *text)
{
    switch (flag->type) {
    case KS_FLAG_SWITCH:
        *(bool *)flag->value = true;
        break;
    case KS_FLAG_TEXT:
        if (!*text)
            refuse(command, "--%s needs a value", flag->name);
        *(const char **)flag->value = text;
        break;
    case KS_FLAG_INTEGER:
        if (!g_ascii_string_to_signed(text, 10, flag->least, flag->most, flag->value, NULL))
            refuse(command, "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                   flag->name, flag->least, flag->most, text);
        break;
    case KS_FLAG_SPAN:
        if (!ks_span_parse(text, flag->value) || *(double *)flag->value <= 0)
            refuse(command, "--%s takes a time above zero, such as 90, 10m or 1:30:00, not '%s'",
                   flag->name, text);
        break;
    }
}

static _Noreturn void refuse_option(const char *command, const char *given,
                                    const struct option *options)
{
    const char *name = given + strspn(given, "-");
    char word[64];
    struct ks_spelling spelling = {word};

    g_strlcpy(word, name, MIN(sizeof word, strcspn(name, "=") + 1));
    for (; options->name; options++) {
        ks_spelling_offer(&spelling, options->name);
        if (!spelling.nearest && g_str_has_prefix(word, options->name)) /* as --output is */
            spelling.nearest = options->name;
    }
    if (spelling.nearest && !g_str_equal(spelling.nearest, word))
        refuse(command, "unknown option %s (did you mean --%s?)", given, spelling.nearest);
    refuse(command, "unknown option %s", given);
}

const char *const *ks_parse_operands(int argc, char **argv, const struct ks_usage *usage)
{
    const struct ks_flag *flags[MAX_FLAGS], *tables[] = {usage->flags, usage->more_flags};
    struct option options[MAX_FLAGS + 2] = {{"help", no_argument, NULL, 'h'}};
    bool given[MAX_FLAGS] = {false};
    const char *command = argv[0];
    size_t count = 0;

    for (size_t table = 0; table < G_N_ELEMENTS(tables); table++) {
        for (const struct ks_flag *flag = tables[table]; flag && flag->name; flag++, count++) {
            flags[count] = flag;
            options[count + 1] = (struct option){flag->name, flag->type != KS_FLAG_SWITCH, NULL,
                                                 FIRST_FLAG_CODE + (int)count};
        }
    }
    opterr = 0;
    for (int code; (code = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (code == 'h')
            print_help(command, usage, flags, count);
        if (code == '?' && optopt && optopt < FIRST_FLAG_CODE)
            refuse(command, "unknown option -%c", optopt);
        if (code == ':')
            refuse(command, "%s needs a value", argv[optind - 1]);
        if (code < FIRST_FLAG_CODE || (size_t)(code - FIRST_FLAG_CODE) >= count)
            refuse_option(command, argv[optind - 1], options);
        given[code - FIRST_FLAG_CODE] = true;
        set_flag(command, flags[code - FIRST_FLAG_CODE], optarg);
    }
    if (usage->operand && optind == argc)
        refuse(command, "%s needs a %.*s", command, (int)strcspn(usage->operand, ". "),
               usage->operand);
    if (argc - optind - (usage->operand != NULL) > usage->more_operands)
        refuse(command, "unexpected argument '%s'", argv[argc - 1]);
    for (size_t i = 0; i < count; i++)
        if (flags[i]->is_required && !given[i])
            refuse(command, "%s needs --%s %s", command, flags[i]->name, flags[i]->placeholder);
    return (const char *const *)argv + optind;
}

const char *ks_parse_arguments(int argc, char **argv, const struct ks_usage *usage)
{
    return *ks_parse_operands(argc, argv, usage);
}

int64_t ks_usual_jobs(void)
{
    return MIN(ks_host_cores(), KS_MAX_WORKER_JOBS);
}

int ks_parse_device(const char *name, bool allow_none, unsigned *backends, struct ks_error *err)
{
    int backend = name ? ks_backend_find(name) : -1;

    *backends = !name ? (1U << KS_BACKEND_COUNT) - 1 : backend >= 0 ? 1U << backend : 0;
    if (name && g_ascii_strcasecmp(name, "gpu") == 0)
        *backends = 1U << KS_BACKEND_CUDA | 1U << KS_BACKEND_HIP;
    if (*backends || (allow_none && g_ascii_strcasecmp(name, "none") == 0))
        return 0;
    return ks_fail(err, EINVAL, "--device takes cpu, gpu, cuda%s, not '%s'",
                   allow_none ? ", hip or none" : " or hip", name);
}

int ks_parse_format(const char *format, const char *other, bool *is_json, struct ks_error *err)
{
    *is_json = g_ascii_strcasecmp(format, "json") == 0;
    if (*is_json || g_ascii_strcasecmp(format, other) == 0)
        return 0;
    return ks_fail(err, EINVAL, "--format takes %s or json, not '%s'", other, format);
}
