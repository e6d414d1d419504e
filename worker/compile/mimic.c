#include "worker/compile/mimic.h"

#include <string.h>

#include "worker/compile/sources.h"
#include "worker/compile/style.h"

/* Words that cannot be macros, or whose value depends on where they stand. */
static const char *const unaskable[] = {
    "defined",  "and",      "and_eq",      "bitand",     "bitor",  "compl",   "not",
    "not_eq",   "or",       "or_eq",       "xor",        "xor_eq", "_Pragma", "__COUNTER__",
    "__FILE__", "__LINE__", "__VA_ARGS__", "__VA_OPT__", NULL};

/* Flags that bring in files, or define a macro with parameters. */
static const char doubtful_flag[] = "^[^-]|^-[Ii]|include|options-file|\\(";

static bool is_doubtful(const struct ks_project *project)
{
    for (const char *const *folder = project->recipe.include; *folder; folder++)
        if (g_path_is_absolute(*folder))
            return true;
    return ks_any_flag_matches(project, doubtful_flag) ||
           ks_any_file_matches(project, KS_ABSOLUTE_INCLUDE);
}

static void ask_about_word(const char *word, GString *questions)
{
    /* Even with -undef, a preprocessor defines some reserved names. */
    if (*word == '_')
        g_string_append_printf(questions, "\"#undef %s\\n\"\n", word);
    g_string_append_printf(questions, "#ifdef %s\n\"#define %s \" ", word, word);
    /* Only the compiler can answer an operator such as __has_builtin, so it becomes a token that
     * makes any condition fail. */
    if (g_str_has_prefix(word, "__has_") || g_str_has_prefix(word, "__is_"))
        g_string_append(questions, "\"@\"");
    else
        g_string_append_printf(questions, "KSWEEP_TEXT(%s)", word);
    g_string_append(questions, " \"\\n\"\n#endif\n");
}

static void ask_about(const char *text, size_t size, GHashTable *asked, GString *questions)
{
    for (size_t start = 0, end = 0; start < size; start = ++end) {
        while (end < size && (g_ascii_isalnum(text[end]) || text[end] == '_'))
            end++;
        if (end == start || g_ascii_isdigit(text[start]))
            continue;
        char *word = g_strndup(text + start, end - start);
        if (g_hash_table_add(asked, word) && !g_strv_contains(unaskable, word))
            ask_about_word(word, questions);
    }
}

char *ks_mimic_questions(const struct ks_project *project)
{
    const struct ks_spec *spec = project->spec;

    if (is_doubtful(project))
        return NULL;
    g_autoptr(GHashTable) asked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GString *questions = g_string_new("\"\\n\"\n");
    /* The document has the parameters' values. */
    ask_about(spec->document, strlen(spec->document), asked, questions);
    for (size_t i = 0; i < spec->file_count; i++)
        ask_about(spec->files[i].content.data, spec->files[i].content.size, asked, questions);
    return g_string_free(questions, FALSE);
}

static const struct ks_style *host_style(void)
{
    const struct ks_style *host = ks_styles;

    while (!g_str_equal(host->name, "c++"))
        host++;
    return host;
}

void ks_mimic_warm(void)
{
    g_autoptr(GPtrArray) commands = ks_style_commands(host_style(), NULL);
    g_autoptr(GPtrArray) arguments = ks_arguments_create();
    g_auto(ks_run) run = {0};

    if (!commands->len)
        return;
    ks_arguments_add(arguments, commands->pdata[0]);
    ks_arguments_add(arguments, "-E -x c++ /dev/null");
    ks_run_program("/", ks_arguments_finish(arguments), &run);
}

void ks_mimic_preprocess(const struct ks_toolchain *toolchain, const struct ks_project *project,
                         const char *text, struct ks_run *run)
{
    const struct ks_style *host = host_style();
    g_autoptr(GPtrArray) commands = ks_style_commands(host, NULL);

    if (!*toolchain->predefined || !commands->len) {
        ks_run_fail(run, KS_REFUSED, "there is no preprocessor to trust");
        return;
    }
    g_autofree char *command =
        g_strconcat("env -u CPATH -u CPLUS_INCLUDE_PATH ", commands->pdata[0], NULL);
    g_autofree char *whole = g_strconcat(toolchain->predefined, text, NULL);
    g_autoptr(GPtrArray) flags = ks_arguments_create();
    g_autoptr(GString) options = g_string_new(NULL);
    ks_arguments_add(flags, toolchain->flags);
    for (char **flag = ks_arguments_finish(flags); *flag; flag++)
        if (g_str_has_prefix(*flag, "-I"))
            ks_quote(options, *flag);
    /* Pasting can make a name that was not asked about, which a condition must not take for 0. */
    if (ks_any_file_matches(project, "##"))
        ks_quote(options, "-Werror=undef");
    ks_project_run(project, command, whole, host->extension, "-E -P -dD -undef -nostdinc",
                   options->str, run);
}
