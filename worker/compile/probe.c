#include "worker/compile/probe.h"

#include <elf.h>
#include <string.h>
#include <sys/utsname.h>

#include "generator/unit.h"
#include "util/file.h"
#include "worker/compile/linked.h"
#include "worker/compile/messages.h"
#include "worker/compile/mimic.h"
#include "worker/compile/rtc.h"
#include "worker/compile/sources.h"
#include "worker/compile/style.h"

/* The trivial unit holds a string: this mark, a line about the compiler's version, and the answers
 * to any questions about its macros. */
#define MARK "ksweep-probe:"
#define CPU_INFO_BYTES (16 << 20)

/* Through these, the environment adds to a compiler's flags. */
static const char *const flag_variables[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS",
                                             "HIPCC_COMPILE_FLAGS_APPEND",
                                             "HIPCC_LINK_FLAGS_APPEND", "CCC_OVERRIDE_OPTIONS"};

struct candidate {
    const struct ks_project *project;
    const struct ks_style *style;
    const char *command;
    const char *toolkit;
    bool omits_optional_flag;
};

static char *trivial_unit(const struct ks_style *style, const char *questions)
{
    GString *text = g_string_new("#define KSWEEP_QUOTE(...) #__VA_ARGS__\n"
                                 "#define KSWEEP_TEXT(...) KSWEEP_QUOTE(__VA_ARGS__)\n");

    if (!style->is_library)
        g_string_append(text, "extern \"C\" __global__ void ksweep_probe(const char **ksweep_out)\n"
                              "{ *ksweep_out = ");
    else
        g_string_append_printf(
            text,
            "%s#ifdef __cplusplus\nextern \"C\"\n#endif\n"
            "__attribute__((__visibility__(\"default\")))\n"
            "const char *" KS_ID_SYMBOL "(void);\n"
            "const char *" KS_ID_SYMBOL "(void) { return ",
            style->backend == KS_BACKEND_CPU ? "" : "__global__ void ksweep_probe() {}\n");
    g_string_append_printf(text, "\"" MARK "\" %s \"\\n\"\n%s; }\n",
                           style->version ? style->version : "", questions ? questions : "");
    return g_string_free(text, FALSE);
}

static char *all_flags(const struct candidate *candidate)
{
    const struct ks_recipe *recipe = &candidate->project->recipe;
    g_autofree char *own = ks_style_flags(candidate->style, &candidate->project->target);
    GString *flags = g_string_new(own);

    if (candidate->style->optional_flag && !candidate->omits_optional_flag)
        ks_quote(flags, candidate->style->optional_flag);
    if (candidate->style->dialect && !ks_any_flag_matches(candidate->project, "^--?std"))
        ks_quote(flags, candidate->style->dialect);
    for (const char *const *folder = recipe->include; *folder; folder++) {
        g_autofree char *flag = g_strconcat("-I", **folder ? *folder : ".", NULL);

        ks_quote(flags, flag);
    }
    for (const char *const *flag = recipe->flags; *flag; flag++)
        ks_quote(flags, *flag);
    return g_string_free(flags, FALSE);
}

/* What "native" means on this host. */
static struct ks_hash cpu_identity(void)
{
    static const char facts[] = "^(vendor_id|cpu family|model|model name|flags|Features|"
                                "CPU (implementer|part|variant))\\s*:";
    g_autofree char *info = ks_file_read("/proc/cpuinfo", CPU_INFO_BYTES, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(info ? info : "", "\n", -1);
    struct ks_hasher hasher;

    ks_hasher_init(&hasher);
    for (char **line = lines; *line && **line; line++)
        if (g_regex_match_simple(facts, *line, G_REGEX_RAW, 0))
            ks_hasher_add_text(&hasher, *line);
    return ks_hasher_finish(&hasher);
}

/* The command without its folder, which differs from host to host. */
static char *candidate_name(const struct candidate *candidate)
{
    g_auto(GStrv) words = NULL;

    if (!g_shell_parse_argv(candidate->command, NULL, &words, NULL))
        return g_strdup(candidate->style->name);
    for (char **word = words; *word; word++)
        if (**word == '/')
            memmove(*word, strrchr(*word, '/') + 1, strlen(strrchr(*word, '/')));
    return g_strjoinv(" ", words);
}

static char *pinned_compiler(const struct candidate *candidate, const char *version,
                             const char *stated, const char *flags)
{
    g_autofree char *name = candidate_name(candidate);
    struct ks_hash linked = ks_linked_hash(candidate->project->recipe.flags);
    GString *text = g_string_new(NULL);
    struct utsname host;

    if (!version)
        g_string_printf(text, "%s %s", name, stated);
    else {
        if (!g_str_has_prefix(version, name))
            g_string_printf(text, "%s: ", name);
        g_string_append_printf(text, "%s%s%s", version, *stated ? ", " : "", stated);
    }
    if (candidate->style->is_library && uname(&host) == 0)
        g_string_append_printf(text, ", on %s", host.machine);
    if (strstr(flags, "native"))
        g_string_append_printf(text, ", for the CPU %.12s", cpu_identity().hex);
    if (*linked.hex)
        g_string_append_printf(text, ", with the libraries %.12s", linked.hex);
    return g_string_free(text, FALSE);
}

static char *pinned_flags(const struct ks_style *style, const char *flags)
{
    GString *text = g_string_new(flags);

    if (style->build_flags)
        g_string_append_printf(text, " %s", style->build_flags);
    for (size_t i = 0; !style->is_rtc && i < G_N_ELEMENTS(flag_variables); i++)
        if (g_getenv(flag_variables[i]))
            ks_quote(text, g_getenv(flag_variables[i]));
    return g_string_free(text, FALSE);
}

/* What follows the mark in the artifact, or NULL. */
static const char *build_trivial(const struct candidate *candidate, const char *flags,
                                 const char *questions, struct ks_run *run)
{
    struct ks_toolchain toolchain = {candidate->style - ks_styles, candidate->command, flags};
    g_autofree char *text = trivial_unit(candidate->style, questions);

    ks_toolchain_compile(&toolchain, candidate->project, text, true, run);
    if (run->verdict != KS_COMPILED)
        return NULL;
    const char *mark = memmem(run->output, run->size, MARK, strlen(MARK));
    if (mark && strchr(mark, '\n') && g_str_has_prefix(run->output, ELFMAG))
        return mark + strlen(MARK);
    ks_run_fail(run, KS_REFUSED, "with these flags, what it makes cannot be loaded");
    return NULL;
}

static struct ks_message *make_toolchain(const struct candidate *candidate, const char *version,
                                         const char *flags, const char *said, struct ks_run *run)
{
    const char *answers = strchr(said, '\n') + 1;
    g_autofree char *stated = g_strstrip(g_strndup(said, (size_t)(answers - said)));
    g_autofree char *compiler = pinned_compiler(candidate, version, stated, flags);
    g_autofree char *pin_flags = pinned_flags(candidate->style, flags);
    struct ks_hash headers, sources;
    struct ks_error err;

    if (ks_sources_hash(candidate->project, candidate->toolkit, &headers, &sources, &err) < 0) {
        ks_run_fail(run, KS_REFUSED, "%s", err.text);
        return NULL;
    }
    struct ks_toolchain toolchain = {.style = candidate->style - ks_styles,
                                     .command = candidate->command,
                                     .flags = flags,
                                     .pin = {compiler, pin_flags, headers.hex},
                                     .predefined = answers,
                                     .sources = sources.hex};
    return ks_message_copy(&ks_toolchain_layout, &toolchain);
}

static bool rejects_optional_flag(const struct candidate *candidate, const struct ks_run *run)
{
    const char *flag = candidate->style->optional_flag;

    if (!flag || candidate->omits_optional_flag)
        return false;
    /* It is the host compiler that rejects what nvcc hands on. */
    return strstr(run->log, g_str_has_prefix(flag, "-X") ? strchr(flag, '=') + 1 : flag);
}

static struct ks_message *try_candidate(struct candidate *candidate, struct ks_run *run)
{
    bool is_rtc = candidate->style->is_rtc;
    g_autofree char *questions = is_rtc ? ks_mimic_questions(candidate->project) : NULL;
    g_autofree char *version = is_rtc ? NULL : ks_command_version(candidate->command, run);

    if (!is_rtc && !version) {
        if (run->verdict != KS_KILLED)
            ks_run_fail(run, KS_REFUSED, "it does not answer --version");
        return NULL;
    }
    for (;;) {
        g_autofree char *flags = all_flags(candidate);
        const char *said = build_trivial(candidate, flags, questions, run);

        if (said)
            return make_toolchain(candidate, version, flags, said, run);
        if (ks_run_was_stopped(run) || run->verdict == KS_CRASHED)
            return NULL;
        if (rejects_optional_flag(candidate, run))
            candidate->omits_optional_flag = true;
        else if (questions)
            g_clear_pointer(&questions, g_free);
        else
            return NULL;
    }
}

/* `reasons` maps a compiler's name to why it will not do. Of two styles the later, which asks less
 * of the host, has the last word. */
static struct ks_message *try_style(const struct ks_project *project, const struct ks_style *style,
                                    GTree *reasons, struct ks_run *run)
{
    const char *chosen = project->recipe.compiler;
    g_autoptr(GPtrArray) commands =
        style->is_rtc ? ks_arguments_create() : ks_style_commands(style, chosen);
    struct ks_error err = {.text = "not found"};
    struct ks_rtc rtc = {0};

    if (style->is_rtc && ks_rtc_open(style->backend, &rtc, &err) == 0)
        g_ptr_array_add(commands, g_strdup(""));
    if (!chosen && style->variable)
        chosen = g_getenv(style->variable);
    if (!commands->len)
        g_tree_insert(reasons, g_strdup(chosen ? chosen : style->name),
                      g_strdup_printf("%s; %s", err.text, style->advice));
    for (guint i = 0; i < commands->len; i++) {
        struct candidate candidate = {project, style, commands->pdata[i], rtc.headers};
        struct ks_message *toolchain = try_candidate(&candidate, run);

        if (toolchain || ks_run_was_stopped(run))
            return toolchain;
        g_tree_insert(reasons, candidate_name(&candidate), ks_log_cause(run->log));
    }
    return NULL;
}

static int compare_names(const void *a, const void *b, void *unused)
{
    return strcmp(a, b);
}

static gboolean append_reason(void *name, void *reason, void *text)
{
    g_string_append_printf(text, "\n  %s: %s", (char *)name, (char *)reason);
    return FALSE;
}

struct ks_message *ks_probe(const struct ks_project *project, struct ks_run *run)
{
    g_autoptr(GTree) reasons = g_tree_new_full(compare_names, NULL, g_free, g_free);
    g_autoptr(GString) problem = g_string_new(NULL);
    bool avoids_rtc = !project->recipe.compiler && ks_source_has_host_code(project);

    ks_run_clear(run);
    for (const struct ks_style *style = ks_styles; style->name; style++) {
        if (!ks_style_suits(style, &project->target, &project->recipe) ||
            (style->is_rtc && avoids_rtc))
            continue;
        struct ks_message *toolchain = try_style(project, style, reasons, run);
        if (toolchain || ks_run_was_stopped(run))
            return toolchain;
    }
    g_tree_foreach(reasons, append_reason, problem);
    if (!problem->len)
        g_string_printf(problem, " %s does not make those", project->recipe.compiler);
    ks_run_fail(run, KS_REFUSED, "no compiler can build a %s for %s:%s",
                project->recipe.is_library ? "library" : "module", project->target.arch,
                problem->str);
    return NULL;
}
