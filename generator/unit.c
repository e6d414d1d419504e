#include "generator/unit.h"

#include <inttypes.h>

#include "generator/problem.h"

#define WRAPPER_LINE "#line 1 \"ksweep-wrapper\"\n"

/* ksweep_kernel::ksweep_fits(i, kind, size) is true also for a parameter that is not there, which
 * the count's assertion reports. */
static const char module_checks[] =
    "template <class ksweep_t> struct ksweep_kind\n"
    "{ static constexpr char ksweep_is = __is_class(ksweep_t) ? 's' : 'i'; };\n"
    "template <class ksweep_t> struct ksweep_kind<ksweep_t *>\n"
    "{ static constexpr char ksweep_is = 'p'; };\n"
    "template <class ksweep_t> struct ksweep_kind<ksweep_t *__restrict__>\n"
    "{ static constexpr char ksweep_is = 'p'; };\n"
    "template <> struct ksweep_kind<float> { static constexpr char ksweep_is = 'f'; };\n"
    "template <> struct ksweep_kind<double> { static constexpr char ksweep_is = 'f'; };\n"
    "template <class... ksweep_all> struct ksweep_list {\n"
    "    static constexpr int ksweep_count = 0;\n"
    "    static constexpr __device__ bool ksweep_fits(int, char, int) { return true; }\n"
    "};\n"
    "template <class ksweep_t, class... ksweep_rest>\n"
    "struct ksweep_list<ksweep_t, ksweep_rest...> {\n"
    "    static constexpr int ksweep_count = 1 + sizeof...(ksweep_rest);\n"
    "    static constexpr __device__ bool ksweep_fits(int ksweep_i, char ksweep_k, int ksweep_n)\n"
    "    {\n"
    "        return ksweep_i\n"
    "            ? ksweep_list<ksweep_rest...>::ksweep_fits(ksweep_i - 1, ksweep_k, ksweep_n)\n"
    "            : ksweep_kind<ksweep_t>::ksweep_is == ksweep_k && sizeof(ksweep_t) == ksweep_n;\n"
    "    }\n"
    "};\n"
    "template <class... ksweep_all>\n"
    "__device__ ksweep_list<ksweep_all...> ksweep_parameters(void (*)(ksweep_all...));\n";

/* C converts a void * to any pointer, and C++ needs a class for it. A call that is void leaves the
 * built-in comma in force, and any other finds ours. */
static const char library_adapters[] =
    "#ifdef __cplusplus\n"
    "namespace {\n"
    "struct ksweep_pointer {\n"
    "    void *ksweep_value;\n"
    "    template <class ksweep_t> operator ksweep_t *() const\n"
    "    { return static_cast<ksweep_t *>(ksweep_value); }\n"
    "};\n"
    "struct ksweep_result { int ksweep_value; };\n"
    "template <class ksweep_t> ksweep_result operator,(ksweep_t ksweep_code, ksweep_result)\n"
    "{ return ksweep_result{static_cast<int>(ksweep_code)}; }\n"
    "}\n"
    "#define KSWEEP_POINTER(ksweep_p) ksweep_pointer{ksweep_p}\n"
    "#define KSWEEP_RESULT(...) (__VA_ARGS__, ksweep_result{0}).ksweep_value\n"
    "#define KSWEEP_EXPORT extern \"C\" __attribute__((__visibility__(\"default\")))\n"
    "#else\n"
    "#pragma GCC diagnostic error \"-Wint-conversion\"\n"
    "#pragma GCC diagnostic error \"-Wimplicit-function-declaration\"\n"
    "#define KSWEEP_POINTER(ksweep_p) ksweep_p\n"
    "#define KSWEEP_RESULT(...) (int)__builtin_choose_expr(__builtin_types_compatible_p( \\\n"
    "    __typeof__(__VA_ARGS__), void), (__VA_ARGS__, 0), __VA_ARGS__)\n"
    "#define KSWEEP_EXPORT __attribute__((__visibility__(\"default\")))\n"
    "#endif\n";

static void append_parameter_check(const char *entry, size_t kernel, size_t position,
                                   const struct ks_signature *argument, GString *text)
{
    const struct ks_type *type = argument->type;
    struct {
        char kind;
        int bytes;
        const char *declared, *role;
    } wanted = {'p', 8, "a pointer", "buffer"};

    if (argument->role == KS_SCALAR)
        wanted = (typeof(wanted)){type->format.mantissa_bits ? 'f' : 'i', type->format.bytes,
                                  type->c_name, "scalar"};
    else if (argument->role == KS_TENSOR_MAP)
        wanted = (typeof(wanted)){'s', KS_MAP_BYTES, "a CUtensorMap by value", "tensor map"};
    g_string_append_printf(text,
                           "static_assert(ksweep_kernel%zu::ksweep_fits(%zu, '%c', %d),\n"
                           "    \"parameter %zu of %s must be %s, since the argument %s is a "
                           "%s of %s\");\n",
                           kernel, position, wanted.kind, wanted.bytes, position + 1, entry,
                           wanted.declared, argument->name, wanted.role, type->name);
}

static void append_kernel_checks(const struct ks_family *family, const char *entry, size_t kernel,
                                 GString *text)
{
    size_t count;
    const struct ks_signature *arguments = ks_family_signature(family, &count);

    g_string_append_printf(text,
                           "typedef decltype(ksweep_parameters(%s)) ksweep_kernel%zu;\n"
                           "static_assert(ksweep_kernel%zu::ksweep_count == %zu,\n"
                           "    \"%s must have %zu parameters, one for each of the family's "
                           "arguments\");\n",
                           entry, kernel, kernel, count, entry, count);
    for (size_t i = 0; i < count; i++)
        append_parameter_check(entry, kernel, i, &arguments[i], text);
}

static void append_module_wrapper(const struct ks_family *family, const struct ks_recipe *recipe,
                                  GString *text)
{
    g_string_append(text, module_checks);
    append_kernel_checks(family, recipe->entry, 0, text);
    for (size_t i = 0; recipe->later_entries[i]; i++)
        append_kernel_checks(family, recipe->later_entries[i], i + 1, text);
}

static void append_library_wrapper(const struct ks_family *family, const char *entry,
                                   const char *id, const char *suffix, GString *text)
{
    size_t count;
    const struct ks_signature *arguments = ks_family_signature(family, &count);

    g_string_append_printf(text,
                           "KSWEEP_EXPORT const char *" KS_ID_SYMBOL "%s(void);\n"
                           "KSWEEP_EXPORT int " KS_CALL_SYMBOL "%s(void *const *, void *);\n"
                           "const char *" KS_ID_SYMBOL "%s(void) { return \"%s\"; }\n"
                           "int " KS_CALL_SYMBOL
                           "%s(void *const *ksweep_args, void *ksweep_stream)\n"
                           "{\n"
                           "    (void)ksweep_args, (void)ksweep_stream;\n"
                           "    return KSWEEP_RESULT(%s(",
                           suffix, suffix, suffix, id, suffix, entry);
    for (size_t i = 0; i < count; i++) {
        g_string_append(text, i ? ",\n        " : "\n        ");
        if (arguments[i].role == KS_SCALAR)
            g_string_append_printf(text, "*(%s *)ksweep_args[%zu]", arguments[i].type->c_name, i);
        else
            g_string_append_printf(text, "KSWEEP_POINTER(*(void **)ksweep_args[%zu])", i);
    }
    if (ks_family_facts(family)->target.backend != KS_BACKEND_CPU)
        g_string_append_printf(text, "%sKSWEEP_POINTER(ksweep_stream)", count ? ", " : "");
    g_string_append(text, "));\n}\n");
}

static bool has_unit(const struct ks_family *family, int64_t unit)
{
    const struct ks_space *space = ks_family_space(family);

    if (unit == KS_UNIT_REFERENCE)
        return ks_family_facts(family)->recipe.reference_entry != NULL;
    return unit >= 0 && unit < ks_space_size(space) && ks_space_unit(space, unit) == unit;
}

static int append_macros(const struct ks_family *family, int64_t unit, const char *id,
                         GString *text, struct ks_error *err)
{
    int64_t instance;

    if (!has_unit(family, unit))
        return ks_fail(err, EINVAL, "the family has no unit %" PRId64, unit);
    g_string_append_printf(text, "#line 1 \"ksweep-unit\"\n#define KSWEEP_NAMESPACE ksweep_%s\n",
                           id);
    if (ks_family_instance_of(family, unit, &instance, err) < 0)
        return -1;
    return ks_family_macros(family, instance, text, err);
}

struct ks_recipe ks_unit_recipe(const struct ks_family *family, int64_t unit)
{
    struct ks_recipe recipe = ks_family_facts(ks_family_resolve(family, &unit))->recipe;

    if (unit == KS_UNIT_REFERENCE && recipe.reference_entry) {
        if (!g_str_equal(recipe.reference_source, recipe.source))
            recipe.prelude = NULL;
        recipe.source = recipe.reference_source;
        recipe.entry = recipe.reference_entry;
        recipe.later_entries = recipe.reference_later_entries;
    }
    return recipe;
}

int ks_unit_text(const struct ks_family *family, int64_t unit, const char *id, GString *text,
                 struct ks_error *err)
{
    struct ks_recipe recipe = ks_unit_recipe(family, unit);

    family = ks_family_resolve(family, &unit);
    if (append_macros(family, unit, id, text, err) < 0)
        return -1;
    g_string_append_printf(text, "#include \"%s\"\n" WRAPPER_LINE, recipe.source);
    if (recipe.is_library) {
        g_string_append(text, library_adapters);
        append_library_wrapper(family, recipe.entry, id, "", text);
    } else
        append_module_wrapper(family, &recipe, text);
    return 0;
}

void ks_unit_opening(const char *prelude, GString *text)
{
    if (prelude)
        g_string_append_printf(text, "#line 1 \"ksweep-unit\"\n#include \"%s\"\n", prelude);
    g_string_append_printf(text, WRAPPER_LINE "%s", library_adapters);
}

/* Append the pragma for each macro that `code` may define or remove. */
static void append_for_macros(const char *pragma, const char *code, GString *text)
{
    static const char directive[] =
        "#" KS_DIRECTIVE_GAP "*(?:define|undef)" KS_DIRECTIVE_GAP "+([\\w$\\x80-\\xff]+)";
    g_autoptr(GRegex) regex = g_regex_new(directive, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    for (g_regex_match(regex, code, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);

        g_string_append_printf(text, "#pragma %s(\"%s\")\n", pragma, name);
    }
}

int ks_unit_enclose(const struct ks_family *family, const struct ks_enclosed *unit, GString *text,
                    struct ks_error *err)
{
    g_autoptr(GString) code = g_string_new(NULL);
    g_autofree char *suffix = g_strconcat("_", unit->id, NULL);
    int64_t index = unit->unit;

    family = ks_family_resolve(family, &index);
    if (append_macros(family, index, unit->id, code, err) < 0)
        return -1;
    /* The blank line ends a last line that is continued. */
    g_string_append_printf(code,
                           "namespace KSWEEP_NAMESPACE {\n#line 1 \"%s\"\n%s\n\n" WRAPPER_LINE,
                           unit->label, unit->source);
    append_library_wrapper(family, ks_unit_recipe(family, index).entry, unit->id, suffix, code);
    append_for_macros("push_macro", code->str, text);
    g_string_append_printf(text, "%s}\n", code->str);
    append_for_macros("pop_macro", code->str, text);
    return 0;
}
