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

/* The first match of `pattern` in `text` that is in no comment or string. */
static GMatchInfo *find_in_code(const char *pattern, const char *text)
{
    g_autofree char *whole = g_strconcat(
        "(?://[^\\n]*|/\\*.*?(?:\\*/|\\z)|\"[^\"\\n]*\")(*SKIP)(*FAIL)|", pattern, NULL);
    g_autoptr(GRegex) regex =
        g_regex_new(whole, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_MULTILINE, 0, NULL);
    GMatchInfo *match = NULL;

    g_regex_match(regex, text, 0, &match);
    return match;
}

bool ks_source_has_host_code(const struct ks_project *project)
{
    g_autofree char *text = ks_source_text(project);
    g_autoptr(GMatchInfo) match = find_in_code("(?|(<<<)|#\\s*include\\s*<(\\w+)>)", text);

    /* A source that asks which compiler it has keeps such code from them. */
    if (strstr(text, "CC_RTC__"))
        return false;
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *found = g_match_info_fetch(match, 1);

        if (!ks_scratch_has_header(found))
            return true;
    }
    return false;
}

int ks_source_check_macros(const struct ks_project *project, const struct ks_family *family,
                           struct ks_error *err)
{
    g_autofree char *text = ks_source_text(project);
    g_autoptr(GMatchInfo) match = find_in_code("^[ \\t]*#[ \\t]*(\\w+)[ \\t]*(\\w*)", text);
    g_autoptr(GHashTable) macros = g_hash_table_new(g_str_hash, g_str_equal);
    size_t count;
    const struct ks_parameter *parameters = ks_space_parameters(ks_family_space(family), &count);

    for (size_t i = 0; i < count; i++)
        if (!parameters[i].is_runtime)
            g_hash_table_add(macros, (void *)parameters[i].name);
    for (int depth = 0; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *directive = g_match_info_fetch(match, 1);
        g_autofree char *name = g_match_info_fetch(match, 2);

        depth += g_str_has_prefix(directive, "if") - g_str_equal(directive, "endif");
        if (g_str_equal(directive, "undef"))
            g_hash_table_remove(macros, name);
        if (!depth && g_str_equal(directive, "define") && g_hash_table_contains(macros, name))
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
