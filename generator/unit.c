#include "generator/unit.h"

#include <inttypes.h>

#include "generator/problem.h"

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
    "#endif\n"
    "KSWEEP_EXPORT const char *" KS_ID_SYMBOL "(void);\n"
    "KSWEEP_EXPORT int " KS_CALL_SYMBOL "(void *const *, void *);\n";

static void append_module_wrapper(const struct ks_family *family, const char *entry, GString *text)
{
    size_t count;
    const struct ks_signature *arguments = ks_family_signature(family, &count);

    g_string_append(text, module_checks);
    g_string_append_printf(text,
                           "typedef decltype(ksweep_parameters(%s)) ksweep_kernel;\n"
                           "static_assert(ksweep_kernel::ksweep_count == %zu,\n"
                           "    \"%s must have %zu parameters, one for each of the family's "
                           "arguments\");\n",
                           entry, count, entry, count);
    for (size_t i = 0; i < count; i++) {
        const struct ks_type *type = arguments[i].type;
        bool is_buffer = arguments[i].role != KS_SCALAR;
        char kind = is_buffer ? 'p' : type->format.mantissa_bits ? 'f' : 'i';

        g_string_append_printf(text,
                               "static_assert(ksweep_kernel::ksweep_fits(%zu, '%c', %d),\n"
                               "    \"parameter %zu of %s must be %s, since the argument %s is a "
                               "%s of %s\");\n",
                               i, kind, is_buffer ? 8 : type->format.bytes, i + 1, entry,
                               is_buffer ? "a pointer" : type->c_name, arguments[i].name,
                               is_buffer ? "buffer" : "scalar", type->name);
    }
}

static void append_library_wrapper(const struct ks_family *family, const char *entry,
                                   const char *id, GString *text)
{
    size_t count;
    const struct ks_signature *arguments = ks_family_signature(family, &count);

    g_string_append(text, library_adapters);
    g_string_append_printf(text,
                           "const char *" KS_ID_SYMBOL "(void) { return \"%s\"; }\n"
                           "int " KS_CALL_SYMBOL "(void *const *ksweep_args, void *ksweep_stream)\n"
                           "{\n"
                           "    (void)ksweep_args, (void)ksweep_stream;\n"
                           "    return KSWEEP_RESULT(%s(",
                           id, entry);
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

int ks_unit_text(const struct ks_family *family, int64_t unit, const char *id, GString *text,
                 struct ks_error *err)
{
    const struct ks_recipe *recipe = &ks_family_facts(family)->recipe;
    bool is_reference = unit == KS_UNIT_REFERENCE;
    const char *entry = is_reference ? recipe->reference_entry : recipe->entry;
    int64_t instance;

    if (!has_unit(family, unit))
        return ks_fail(err, EINVAL, "the family has no unit %" PRId64, unit);
    g_string_append_printf(text, "#line 1 \"ksweep-unit\"\n#define KSWEEP_NAMESPACE ksweep_%s\n",
                           id);
    if (ks_family_instance_of(family, unit, &instance, err) < 0 ||
        ks_family_macros(family, instance, text, err) < 0)
        return -1;
    g_string_append_printf(text, "#include \"%s\"\n#line 1 \"ksweep-wrapper\"\n",
                           is_reference ? recipe->reference_source : recipe->source);
    if (recipe->is_library)
        append_library_wrapper(family, entry, id, text);
    else
        append_module_wrapper(family, entry, text);
    return 0;
}
