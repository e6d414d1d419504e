#include "worker/compile/verdict.h"

#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>

#define LOG_BYTES 6000
#define CAUSE_BYTES 300

/* The start of a line in the compiler's own voice: not a quoted source line, a lesser diagnostic,
 * or a message that the source dictates. */
#define OWN_LINE "^(?=\\S)(?!.*(?:warning|note|remark)\\b[^:\\n]*:)"
#define OWN_WORDS OWN_LINE "(?!.*(?:#error|static.assert)).*?"

static const char first_error[] =
    OWN_LINE ".*?(?|\\b(?:error|fatal|ERROR)(?: #[\\w-]+)? *: *(?:\\S+:\\d+:\\d+: *)?(.+)"
             "|((?:undefined reference to|cannot find -l|multiple definition of).*))";

/* The first row that matches decides. */
static const struct {
    enum ks_verdict verdict;
    const char *pattern;
} signs[] = {
    {KS_BROKEN, OWN_WORDS "(No space left on device|Disk quota exceeded|Read-only file system|"
                          "Input/output error|File size limit exceeded)"},
    {KS_KILLED, OWN_WORDS "((Killed|Terminated) signal|(Killed|Terminated) \\(program|"
                          "(command: |^|\\d +)(Killed|Terminated)$|signal (9|15)\\b)"},
    {KS_KILLED, OWN_WORDS "(out of memory allocating|(ERROR|catastrophic error): out of memory|"
                          "memory exhausted|Cannot allocate memory|Memory allocation failure|"
                          "instance of 'std::bad_alloc'|RTC_ERROR_OUT_OF_MEMORY|"
                          "Resource temporarily unavailable)"},
    {KS_CRASHED, OWN_WORDS "(internal compiler error|Internal Compiler Error|PLEASE submit a bug|"
                           "(due to|with) signal|signal terminated program|Segmentation fault)"},
    {KS_REFUSED, OWN_WORDS "(No such file|file not found|(cannot|not) open |Permission denied|"
                           "Too many open files|Stale file handle|cannot find |unable to |"
                           "ld returned|link(er)? command failed|RTC_ERROR_(?!COMPILATION))"},
    {KS_REJECTED, first_error},
};

/* Group 1 of the first match, for g_free; or NULL. */
static char *search(const char *pattern, const char *log)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    return g_regex_match(regex, log, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

enum ks_verdict ks_verdict_of(int wait_status, const char *log)
{
    /* A script reports its child's signal as 128 plus the number. */
    int number = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : WEXITSTATUS(wait_status) - 128;
    bool signalled = number > 0 && number < SIGSYS;
    enum ks_verdict verdict = KS_REFUSED;

    if (wait_status == 0)
        return KS_COMPILED;
    if (number == SIGKILL || number == SIGTERM || number == SIGINT || number == SIGHUP)
        return KS_KILLED;
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        g_autofree char *found = search(signs[i].pattern, log);

        if (found) {
            verdict = signs[i].verdict;
            break;
        }
    }
    return signalled && verdict < KS_CRASHED ? KS_CRASHED : verdict;
}

char *ks_log_cause(const char *log)
{
    g_autofree char *message = search(first_error, log);

    if (!message)
        message = search("(\\S.*)", log);
    if (!message)
        return g_strdup("the compiler failed without a message");
    return g_strstrip(g_utf8_make_valid(message, (gssize)strnlen(message, CAUSE_BYTES)));
}

char *ks_log_errors(const char *log)
{
    g_autoptr(GRegex) error = g_regex_new(first_error, G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
    GString *errors = g_string_new(NULL);
    g_autoptr(GString) context = g_string_new(NULL);
    bool is_error = false;

    /* gcc says how it came to a template before the message, and clang in notes after it. */
    for (char **line = lines; *line; line++) {
        bool is_warning = strstr(*line, "warning: ") || strstr(*line, "warning #");
        bool begins = is_warning || g_regex_match(error, *line, 0, NULL);

        if (begins)
            is_error = !is_warning;
        g_string_append_printf(context, "%s\n", *line);
        if (!begins && line[1] && !strstr(*line, "note: "))
            continue;
        if (is_error)
            g_string_append(errors, context->str);
        g_string_truncate(context, 0);
    }
    return g_string_free(errors, FALSE);
}

char *ks_log_tidy(const char *log, const char *scratch)
{
    g_autofree char *folder = g_regex_escape_string(scratch, -1);
    g_autofree char *pattern =
        g_strdup_printf("%s/(\\S*/)?|^ptxas (info| +\\.) .*\\n|ksweep_[0-9a-f]{40}(::)?", folder);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autofree char *text = g_regex_replace_literal(regex, log, -1, 0, "", 0, NULL);
    g_autofree char *message = search(first_error, text);
    const char *error = message ? strstr(text, message) : text;
    const char *start = text;

    /* Warnings must not crowd out the first error. */
    if (error - text > LOG_BYTES / 2) {
        start = memchr(error - LOG_BYTES / 2, '\n', LOG_BYTES / 2);
        start = start ? start + 1 : error;
    }
    return g_strdup_printf("%s%.*s%s", start == text ? "" : "[...]\n", LOG_BYTES, start,
                           strlen(start) > LOG_BYTES ? "\n[...]" : "");
}
