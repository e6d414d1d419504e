/* t1_source.c - the kernel's file and flags, made to compile as they do under its own tuner. */
#include <string.h>

#include "generator/origin.h"
#include "generator/t1_private.h"
#include "util/bom.h"

/* `name` as a path from the T1 file: in the working directory, else beside that file, else in the
 * folder above. NULL if it is in none. */
static const struct ks_node *find(struct ks_t1 *t1, const struct ks_node *name,
                                  bool (*exists)(const char *path))
{
    g_autofree char *absolute = ks_origin_canonical(name->text);
    const struct ks_node *places[] = {ks_doc_scalar(t1->doc, name, absolute), name,
                                      ks_t1_text(t1, name, "../%s", name->text)};

    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = ks_origin_path(places[i]);

        if (exists(path))
            return places[i];
    }
    return NULL;
}

/* NVRTC expands no macro in a pragma, so Kernel Tuner makes such a parameter a constant, and takes
 * the pragma out for the value 0. `name` is an identifier, or else the family is refused later. */
static char *adapt_unroll_factor(const char *name, const char *code, GString *opening)
{
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern =
        g_strdup_printf("^[ \\t]*#[ \\t]*pragma[ \\t]+unroll[ \\t]+%s\\b", escaped);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *macro = g_strconcat("ksweep_unroll_", name, NULL);

    g_string_append_printf(opening,
                           "#if %1$s\n#define %2$s _Pragma(\"unroll %1$s\")\n"
                           "#else\n#define %2$s\n#endif\n"
                           "constexpr int ksweep_%1$s = %1$s;\n#undef %1$s\n"
                           "constexpr int %1$s = ksweep_%1$s;\n",
                           name, macro);
    return g_regex_replace_literal(regex, code, -1, 0, macro, 0, NULL);
}

static const struct ks_node *adapt(struct ks_t1 *t1, const struct ks_node *file,
                                   const char *original, const char *entry)
{
    g_autoptr(GString) opening = g_string_new(NULL);
    g_autofree char *code = g_strdup(original + ks_bom_length(original));

    for (size_t i = 0; t1->problem_size && i < t1->parameters->count; i++) {
        const char *name = t1->parameters->keys[i]->text;

        if (strstr(name, "loop_unroll_factor")) {
            g_autofree char *before = code;

            code = adapt_unroll_factor(name, before, opening);
        }
    }
    g_string_append_printf(opening, "#line 1\n%s\n\n", code);
    /* A template is compiled only if something uses it. */
    if (strchr(entry, '<'))
        g_string_append_printf(opening, "__device__ decltype(&%1$s) ksweep_instance = &%1$s;\n",
                               entry);
    return ks_doc_scalar(t1->doc, file, opening->str);
}

static bool starts_with_any(const char *word, const char *const *prefixes)
{
    while (*prefixes && !g_str_has_prefix(word, *prefixes))
        prefixes++;
    return *prefixes;
}

/* The options' words, with a flag's separate value joined to it. */
static const struct ks_node *split_options(struct ks_t1 *t1)
{
    static const char *const letters[] = {"-I", "-D", "-U", NULL};
    static const char *const names[] = {"-arch",    "--gpu-architecture", "--include-path",
                                        "-gencode", "--generate-code",    NULL};
    const struct ks_node *options = ks_t1_list(t1->doc, t1->kernel, "CompilerOptions");
    struct ks_node *list = ks_doc_node(t1->doc, options, KS_NODE_LIST);

    for (size_t i = 0; i < options->count; i++) {
        g_auto(GStrv) words = g_regex_split_simple("\\s+(?=-)|(?<=^-[IDU]|\\s-[IDU])\\s+",
                                                   options->items[i]->text, G_REGEX_RAW, 0);

        for (char **word = words; *word; word++) {
            const char *last = list->count ? list->items[list->count - 1]->text : "";

            if (g_strv_contains(letters, last) || g_strv_contains(names, last))
                list->items[list->count - 1] =
                    ks_t1_text(t1, options->items[i], "%s%s%s", last, last[2] ? "=" : "", *word);
            else if (*g_strstrip(*word))
                ks_node_add(list, NULL, ks_doc_scalar(t1->doc, options->items[i], *word));
        }
    }
    return list;
}

/* The options are NVRTC's. The target is the device's, and AMD's compilers get those they share. */
static void read_options(struct ks_t1 *t1)
{
    /* A level such as -O3 is for nvcc's host code. NVRTC refuses it, and nvcc would be used. */
    static const char *const dropped[] = {
        "-arch", "--gpu-architecture", "-gencode", "--generate-code", "-O1", "-O2", "-O3", NULL};
    static const char *const shared[] = {"-D", "-U", NULL};
    const struct ks_node *options = split_options(t1);
    struct ks_node *include = ks_t1_child(t1, t1->family, "include", KS_NODE_LIST);
    struct ks_node *cuda =
        ks_t1_child(t1, ks_t1_child(t1, t1->family, "cuda", KS_NODE_MAP), "flags", KS_NODE_LIST);
    struct ks_node *hip =
        ks_t1_child(t1, ks_t1_child(t1, t1->family, "hip", KS_NODE_MAP), "flags", KS_NODE_LIST);

    for (size_t i = 0; i < options->count; i++) {
        const struct ks_node *option = options->items[i];
        const char *text = option->text;

        if (g_str_has_prefix(text, "-I") || g_str_has_prefix(text, "--include-path=")) {
            const char *path = text[1] == 'I' ? text + 2 : strchr(text, '=') + 1;
            const struct ks_node *folder =
                find(t1, ks_doc_scalar(t1->doc, option, path), ks_origin_is_folder);

            /* As to a compiler, a folder that is not there is no error. */
            if (folder)
                ks_node_add(include, NULL, folder);
        } else if (!starts_with_any(text, dropped)) {
            ks_node_add(cuda, NULL, option);
        }
        if (starts_with_any(text, shared))
            ks_node_add(hip, NULL, option);
        else if (g_str_has_suffix(text, "-use_fast_math"))
            ks_node_add(hip, NULL, ks_t1_text(t1, option, "-ffast-math"));
    }
}

static int check_language(struct ks_t1 *t1)
{
    enum { CUDA, HIP };
    static const char *const names[] = {"CUDA", "HIP", "OpenCL", "Vulkan", "Hypertuner", NULL};
    int language = ks_t1_word(t1->doc, t1->kernel, "Language", names, CUDA, t1->err);

    if (language <= HIP)
        return MIN(language, 0);
    return ks_node_fail(ks_t1_get(t1->kernel, "Language"), t1->err,
                        "the language is %s, but only CUDA and HIP kernels can be built and run; "
                        "`ksweep list` shows the space",
                        names[language]);
}

int ks_t1_read_source(struct ks_t1 *t1)
{
    const struct ks_node *entry, *name, *file;
    struct ks_bytes code;

    if (check_language(t1) < 0 ||
        !(entry = ks_t1_require(t1->kernel, "KernelName", "a kernel", t1->err)) ||
        !(name = ks_t1_require(t1->kernel, "KernelFile", "a kernel", t1->err)))
        return -1;
    if (!(file = find(t1, name, ks_origin_is_file)))
        return ks_node_fail(name, t1->err,
                            "there is no kernel file '%.300s' in the working directory, beside "
                            "this file or in the folder above it",
                            name->text);

    g_autofree char *path = ks_origin_path(file);
    if (ks_origin_read(t1->doc, path, name, &code, t1->err) < 0)
        return -1;
    /* It keeps its place, so that it finds its headers. */
    if (!g_str_has_suffix(path, ".cu") && !g_str_has_suffix(path, ".hip"))
        file = ks_t1_text(t1, file, "%s.cu", file->text);
    ks_node_add(t1->texts, file, adapt(t1, file, code.data, entry->text));
    ks_doc_put(t1->doc, t1->family, "source", file);
    ks_doc_put(t1->doc, t1->family, "entry", entry);
    read_options(t1);
    return 0;
}
