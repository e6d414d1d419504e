#include "worker/compile/batch.h"

#include <string.h>

#include "generator/unit.h"
#include "worker/compile/sources.h"

#define GAP KS_DIRECTIVE_GAP
#define DIRECTIVE "^" GAP "*#" GAP "*"
/* These pragmas affect one statement, or only messages. */
#define NO_HINT                                                                      \
    "(?!(?:unroll|nounroll|nv_diag\\w*|message|omp +(?!declare|begin|requires)\\w+|" \
    "(?:GCC|clang) +(?:unroll|ivdep|novector|loop|diagnostic))\\b)"

/* What a source must not hold, since a unit's key would miss it or the next unit would feel it. */
static const struct {
    const char *pattern, *advice;
} faults[] = {
    {DIRECTIVE "(?:include|import|embed)|\\b__has_(?:include|embed)",
     "must not look for other files; move this line to the prelude"},
    {"(?:" DIRECTIVE "pragma" GAP "++|\\b_Pragma\\s*\\(\\s*+\"?+\\s*+)" NO_HINT,
     "may have pragmas only for loops and diagnostics, since others outlast an instance"},
};

/* The number of the line where the first match begins, or 0. */
static int find_line(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int line = 1, start;

    if (!g_regex_match(regex, text, 0, &match) || !g_match_info_fetch_pos(match, 0, &start, NULL))
        return 0;
    for (int i = 0; i < start; i++)
        line += text[i] == '\n';
    return line;
}

int ks_batch_check(const struct ks_project *project, struct ks_error *err)
{
    const struct ks_recipe *recipe = &project->recipe;

    if (!recipe->prelude)
        return 0;
    if (!recipe->is_library || g_str_has_suffix(recipe->source, ".c"))
        return ks_fail(err, EINVAL, "only a library in C++, CUDA or HIP can have a prelude");
    g_autofree char *source = ks_source_text(project);
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        int line = find_line(source, faults[i].pattern);

        if (line)
            return ks_fail(err, EINVAL, "%s:%d: a source with a prelude %s", recipe->source, line,
                           faults[i].advice);
    }
    return 0;
}

int ks_batch_text(const struct ks_batch *batch, const struct ks_family *family,
                  const struct ks_project *project, GString *text, struct ks_error *err)
{
    const struct ks_recipe *recipe = &project->recipe;

    if (!recipe->prelude)
        return ks_unit_text(family, batch->units->unit, batch->units->key, text, err);
    g_autofree char *source = ks_source_text(project);
    ks_unit_opening(batch->is_precompiled ? NULL : recipe->prelude, text);
    for (const struct ks_keyed_unit *unit = batch->units; unit < batch->units + batch->count;
         unit++) {
        /* Among several, the key is the source's name, so that every error tells whose it is. */
        struct ks_enclosed enclosed = {unit->unit, unit->key, source,
                                       batch->count > 1 ? unit->key : recipe->source};

        if (ks_unit_enclose(family, &enclosed, text, err) < 0)
            return -1;
    }
    return 0;
}

void ks_batch_blame(const struct ks_batch *batch, const struct ks_run *run, enum ks_blame *blames)
{
    bool is_alone = batch->count == 1;
    bool is_final = run->verdict == KS_COMPILED || run->verdict == KS_BROKEN ||
                    (is_alone && (!batch->is_precompiled || run->verdict == KS_KILLED));
    g_autofree char *errors = ks_log_errors(is_final || run->verdict == KS_KILLED ? "" : run->log);
    enum ks_blame others = is_final ? KS_BLAME_FINAL : KS_BLAME_UNKNOWN;

    for (size_t i = 0; i < batch->count; i++)
        if (strstr(errors, batch->units[i].key))
            others = KS_BLAME_CLEARED;
    for (size_t i = 0; i < batch->count; i++)
        blames[i] = strstr(errors, batch->units[i].key) ? KS_BLAME_SUSPECT : others;
}
