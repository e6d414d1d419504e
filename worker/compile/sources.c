#include "worker/compile/sources.h"

#include <string.h>

#include "generator/includes.h"
#include "util/bom.h"
#include "worker/compile/scratch.h"
#include "worker/compile/style.h"

static const char *const folder_flags[] = {"-I", "-isystem", "-iquote", "--include-path"};

bool ks_any_file_matches(const struct ks_project *project, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);

    for (size_t i = 0; i < project->spec->file_count; i++) {
        struct ks_bytes content = project->spec->files[i].content;

        if (content.size &&
            g_regex_match_full(regex, content.data, (gssize)content.size, 0, 0, NULL, NULL))
            return true;
    }
    return false;
}

bool ks_any_flag_matches(const struct ks_project *project, const char *pattern)
{
    for (const char *const *flag = project->recipe.flags; *flag; flag++)
        if (g_regex_match_simple(pattern, *flag, G_REGEX_RAW, 0))
            return true;
    return false;
}

char *ks_source_text(const struct ks_project *project)
{
    for (size_t i = 0; i < project->spec->file_count; i++) {
        const struct ks_file *file = &project->spec->files[i];

        if (!g_str_equal(file->path, project->recipe.source) || !file->content.size)
            continue;
        g_autofree char *text = g_strndup(file->content.data, file->content.size);
        return g_strdup(text + ks_bom_length(text));
    }
    return g_strdup("");
}

enum { MARK_NAME = 1, MARK_OPERAND };

/* Each directive or "<<<" of the kernel's source that is in no comment, string or condition, as a
 * list of strings. An operand is a word, a header such as <vector>, or "". */
static GPtrArray *unconditional_marks(const struct ks_project *project)
{
    g_autoptr(GRegex) regex =
        g_regex_new("(?://[^\\n]*|/\\*.*?(?:\\*/|\\z)|\"[^\"\\n]*\")(*SKIP)(*FAIL)|"
                    "(?|(<<<)()|^[ \\t]*#[ \\t]*(\\w+)[ \\t]*(<\\w+>|\\w*))",
                    G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *text = ks_source_text(project);
    g_autoptr(GMatchInfo) match = NULL;
    GPtrArray *marks = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);

    g_regex_match(regex, text, 0, &match);
    for (int depth = 0; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_auto(GStrv) mark = g_match_info_fetch_all(match);

        depth += g_str_has_prefix(mark[MARK_NAME], "if") - g_str_equal(mark[MARK_NAME], "endif");
        /* An #undef counts wherever it stands. */
        if (!depth || g_str_equal(mark[MARK_NAME], "undef"))
            g_ptr_array_add(marks, g_steal_pointer(&mark));
    }
    return marks;
}

bool ks_source_has_host_code(const struct ks_project *project)
{
    g_autoptr(GPtrArray) marks = unconditional_marks(project);

    for (guint i = 0; i < marks->len; i++) {
        char **mark = marks->pdata[i], *operand = mark[MARK_OPERAND];

        if (g_str_equal(mark[MARK_NAME], "<<<"))
            return true;
        if (*operand == '<' && !ks_scratch_has_header(g_strdelimit(operand + 1, ">", '\0')))
            return true;
    }
    return false;
}

int ks_source_check_macros(const struct ks_project *project, const struct ks_family *family,
                           struct ks_error *err)
{
    g_autoptr(GPtrArray) marks = unconditional_marks(project);
    g_autoptr(GHashTable) macros = g_hash_table_new(g_str_hash, g_str_equal);
    size_t count;
    const struct ks_parameter *parameters = ks_space_parameters(ks_family_space(family), &count);

    for (size_t i = 0; i < count; i++)
        if (!parameters[i].is_runtime)
            g_hash_table_add(macros, (void *)parameters[i].name);
    for (guint i = 0; i < marks->len; i++) {
        char **mark = marks->pdata[i], *name = mark[MARK_OPERAND];

        if (g_str_equal(mark[MARK_NAME], "undef"))
            g_hash_table_remove(macros, name);
        if (g_str_equal(mark[MARK_NAME], "define") && g_hash_table_contains(macros, name))
            return ks_fail(err, EINVAL,
                           "%s defines the parameter %s itself, so every instance would have that "
                           "value; remove the #define, or put it under #ifndef %s",
                           project->recipe.source, name, name);
    }
    return 0;
}

/* The family's include folders, and the absolute ones that its flags name. */
static GPtrArray *include_folders(const struct ks_recipe *recipe)
{
    GPtrArray *folders = ks_arguments_create();

    for (const char *const *folder = recipe->include; *folder; folder++)
        g_ptr_array_add(folders, g_strdup(*folder));
    for (const char *const *flag = recipe->flags; *flag; flag++)
        for (size_t i = 0; i < G_N_ELEMENTS(folder_flags); i++) {
            if (!g_str_has_prefix(*flag, folder_flags[i]))
                continue;
            const char *rest = *flag + strlen(folder_flags[i]);
            const char *folder = *rest ? rest + (*rest == '=') : flag[1];

            if (folder && g_path_is_absolute(folder) && g_file_test(folder, G_FILE_TEST_IS_DIR))
                g_ptr_array_add(folders, g_strdup(folder));
        }
    return folders;
}

static int hash_headers(const struct ks_project *project, struct ks_hash *hash,
                        struct ks_error *err)
{
    g_autoptr(GPtrArray) folders = include_folders(&project->recipe);

    return ks_includes_hash_outside(project->spec,
                                    (const char *const *)ks_arguments_finish(folders), hash, err);
}

bool ks_headers_are_pinned(const struct ks_project *project, const struct ks_pin *pin)
{
    struct ks_hash hash;

    return !*pin->headers ||
           (hash_headers(project, &hash, NULL) == 0 && g_str_equal(hash.hex, pin->headers));
}

/* Whether a unit may read a header that only a compiler could find. */
static bool hides_headers(const struct ks_project *project, bool has_outside_folders)
{
    return ks_any_flag_matches(project, "^--?(pre-)?include(?!-path)") ||
           ks_any_file_matches(project, KS_ABSOLUTE_INCLUDE) ||
           (has_outside_folders && ks_any_file_matches(project, "^\\s*#\\s*include\\s+\\w"));
}

int ks_sources_hash(const struct ks_project *project, const char *toolkit, struct ks_hash *headers,
                    struct ks_hash *sources, struct ks_error *err)
{
    const struct ks_spec *spec = project->spec;
    struct ks_hash toolkit_headers = {""};
    struct ks_hasher hasher;

    if (hash_headers(project, headers, err) < 0 ||
        (*toolkit && ks_includes_hash_outside(spec, (const char *[]){toolkit, NULL},
                                              &toolkit_headers, err) < 0))
        return -1;
    ks_hasher_init(&hasher);
    ks_hasher_add_text(&hasher, headers->hex);
    ks_hasher_add_text(&hasher, toolkit_headers.hex);
    for (size_t i = 0; i < spec->file_count; i++) {
        ks_hasher_add_text(&hasher, spec->files[i].path);
        ks_hasher_add(&hasher, spec->files[i].content.data, spec->files[i].content.size);
    }
    /* What cannot be hashed must not be reused by another plan. */
    if (hides_headers(project, *headers->hex))
        ks_hasher_add_text(&hasher, project->folder);
    *sources = ks_hasher_finish(&hasher);
    return 0;
}
