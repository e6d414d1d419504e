#include "worker/compile/key.h"

#include <string.h>

#include "worker/compile/mimic.h"
#include "worker/compile/style.h"

/* Raise this when a record's layout or meaning changes, or one of scratch.c's own files. */
#define KEY_VERSION "3"
#define WORD_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

static bool names_a_macro(const char *line, GHashTable *macros)
{
    for (const char *at = line; *at;) {
        size_t length = strspn(at, WORD_CHARACTERS);
        g_autofree char *word = g_strndup(at, length);

        if (g_hash_table_contains(macros, word))
            return true;
        at += MAX(length, 1);
    }
    return false;
}

static bool opens_raw_string(const char *line)
{
    for (const char *at = line; (at = strstr(at, "R\"")); at++)
        if (at == line || !g_ascii_isupper(at[-1]) || at[-1] == 'L' || at[-1] == 'U')
            return true;
    return false;
}

/* The text without its #define lines, for g_free. NULL if the code may depend on them: compilers
 * expand macros in pragmas such as `unroll N`, where -E does not, and within a raw string such a
 * line is data. */
static char *without_macros(const char *preprocessed)
{
    g_autoptr(GHashTable) macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) code = g_string_new(NULL);
    g_autofree char *lines = g_strdup(preprocessed);

    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
        line += strspn(line, " \t");
        if (!*line || g_str_has_prefix(line, "#undef "))
            continue;
        if (g_str_has_prefix(line, "#define ")) {
            line += strlen("#define ");
            g_hash_table_add(macros, g_strndup(line, strspn(line, WORD_CHARACTERS)));
        } else if (opens_raw_string(line) || (*line == '#' && names_a_macro(line, macros)))
            return NULL;
        else
            g_string_append_c(g_string_append(code, line), '\n');
    }
    return g_string_free(g_steal_pointer(&code), FALSE);
}

static void add_preprocessed(struct ks_hasher *hasher, const struct ks_run *run)
{
    g_autofree char *code = strlen(run->output) == run->size ? without_macros(run->output) : NULL;

    if (code)
        ks_hasher_add_text(hasher, code);
    else
        ks_hasher_add(hasher, run->output, run->size);
}

static void begin_key(const struct ks_toolchain *toolchain, const struct ks_project *project,
                      struct ks_hasher *hasher)
{
    const char *facts[] = {KEY_VERSION,
                           toolchain->pin.compiler,
                           toolchain->pin.flags,
                           toolchain->pin.headers,
                           project->target.processor,
                           project->recipe.is_library ? "library" : "module",
                           project->recipe.entry};

    ks_hasher_init(hasher);
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        ks_hasher_add_text(hasher, facts[i]);
}

struct ks_hash ks_key_after_prelude(const struct ks_toolchain *toolchain,
                                    const struct ks_project *project, const char *text)
{
    struct ks_hasher hasher;

    begin_key(toolchain, project, &hasher);
    ks_hasher_add_text(&hasher, toolchain->prelude);
    ks_hasher_add_text(&hasher, text);
    return ks_hasher_finish(&hasher);
}

bool ks_unit_key(const struct ks_toolchain *toolchain, const struct ks_project *project,
                 const char *text, struct ks_hash *key, struct ks_run *run)
{
    const struct ks_style *style = &ks_styles[toolchain->style];
    struct ks_hasher hasher;

    if (project->recipe.prelude) {
        *key = ks_key_after_prelude(toolchain, project, text);
        return true;
    }
    begin_key(toolchain, project, &hasher);
    for (size_t i = 0; i == 0 || (i < G_N_ELEMENTS(style->passes) && style->passes[i]); i++) {
        if (style->is_rtc)
            ks_mimic_preprocess(toolchain, project, text, run);
        else
            ks_project_run(project, toolchain->command, text, style->extension, toolchain->flags,
                           style->passes[i], run);
        if (ks_run_was_stopped(run))
            return false;
        if (run->verdict == KS_COMPILED && run->size)
            add_preprocessed(&hasher, run);
        else {
            ks_hasher_add_text(&hasher, toolchain->sources);
            ks_hasher_add_text(&hasher, text);
        }
    }
    *key = ks_hasher_finish(&hasher);
    return true;
}
