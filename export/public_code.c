#include "export/public_code.h"

#include "export/interface.h"
#include "export/text.h"

static const struct kind {
    char letter;
    const char *type;
    const char *before, *after; /* what makes a `value` of it */
} dim_kinds[] = {
    /* Each of the first three can hold those before it. */
    {'b', "int ", "integer(", " != 0)"},
    {'i', "int64_t ", "integer(", ")"},
    {'r', "double ", "narrowed(real(", "))"},
    {'w', "const char *", "text(", ")"},
};

static const struct kind *kind_of(struct ks_value value)
{
    return &dim_kinds[value.kind == KS_VALUE_BOOL  ? 0
                      : value.kind == KS_VALUE_INT ? 1
                      : ks_value_is_number(value)  ? 2
                                                   : 3];
}

char *ks_function_kinds(const struct ks_catalog_function *function, struct ks_error *err)
{
    const struct kind *kinds[KS_MAX_DIMS] = {NULL};
    g_autofree char *letters = g_malloc0(function->dim_count + 1);

    for (guint i = 0; i < function->tables->len; i++) {
        const GPtrArray *shapes = ((struct ks_catalog_table *)function->tables->pdata[i])->shapes;

        for (guint j = 0; j < shapes->len; j++) {
            const struct ks_setting *dims = ((struct ks_catalog_shape *)shapes->pdata[j])->dims;

            for (size_t dim = 0; dim < function->dim_count; dim++) {
                const struct kind *kind = kind_of(dims[dim].value);

                if (kinds[dim] && (kind->letter == 'w') != (letters[dim] == 'w')) {
                    ks_error_set(err, EINVAL,
                                 "the dimension '%s' of %s has both words and numbers, so no type "
                                 "of C holds it",
                                 dims[dim].name, function->family->facts.name);
                    return NULL;
                }
                kinds[dim] = kinds[dim] && kinds[dim] > kind ? kinds[dim] : kind;
                letters[dim] = kinds[dim]->letter;
            }
        }
    }
    return g_steal_pointer(&letters);
}

/* A definition's parameters are numbered, so that none can hide a name that its body needs. */
struct parameters {
    GString *named, *numbered;
};

struct signature {
    GHashTable *names;
    struct parameters buffers, dims, scalars;
    GString *given, *shape; /* the items of run's two arrays */
    GString *remarks;
};

static void add_parameter(struct signature *signature, struct parameters *list, const char *type,
                          const char *name, GString *items, const char *before, const char *after)
{
    guint number = g_hash_table_size(signature->names);

    g_string_append_printf(list->named, "%s%s, ", type, ks_take_c_name(signature->names, name));
    g_string_append_printf(list->numbered, "%sp%u, ", type, number);
    g_string_append_printf(items, "%sp%u%s, ", before, number, after);
}

static void add_dims(struct signature *signature, const struct ks_family *family, const char *kinds)
{
    for (size_t i = 0; kinds[i]; i++) {
        const struct kind *kind = dim_kinds;

        while (kind->letter != kinds[i])
            kind++;
        add_parameter(signature, &signature->dims, kind->type, family->dims->items[i]->text,
                      signature->shape, kind->before, kind->after);
    }
}

static void add_argument(struct signature *signature, const struct ks_family *family,
                         const struct ks_argument_rule *rule)
{
    const struct ks_signature *own = &rule->fixed.signature;
    g_autofree char *summary = ks_argument_summary(family, rule);

    if (own->role == KS_SCALAR)
        add_parameter(signature, &signature->scalars,
                      own->type->format.bytes == 4 ? "float " : "double ", own->name,
                      signature->given, "&", "");
    else
        add_parameter(signature, &signature->buffers,
                      own->role == KS_IN ? "const void *" : "void *", own->name, signature->given,
                      "(void *)", "");
    ks_append_c_comment(g_string_append(signature->remarks, "\n *   "), summary);
}

void ks_public_code(const struct ks_catalog_function *function, const char *kinds,
                    const char *routine, GString *header, GString *code)
{
    static const char *const own_names[] = {"workspace", "workspace_bytes", "kernel", "stream"};
    const struct ks_family *family = function->family;
    const char *name = function->name;
    bool has_stream = family->facts.target.backend != KS_BACKEND_CPU;
    const char *last = has_stream ? "struct ksweep_workspace *workspace, void *stream"
                                  : "struct ksweep_workspace *workspace";
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *title = ks_family_title(&family->facts);
    GString *texts[9];

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        texts[i] = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(own_names); i++)
        ks_take_c_name(names, own_names[i]);
    struct signature all = {names,
                            {texts[0], texts[1]},
                            {texts[2], texts[3]},
                            {texts[4], texts[5]},
                            texts[6],
                            texts[7],
                            texts[8]};

    add_dims(&all, family, kinds);
    for (size_t i = 0; i < family->argument_count; i++)
        if (ks_argument_is_callers(&family->arguments[i]))
            add_argument(&all, family, &family->arguments[i]);
    ks_append_c_comment(g_string_append(header, "/* "), title);
    g_string_append_printf(header,
                           "%s\n */\nint %s(%s%s%s%s);\n"
                           "int %s_query(%ssize_t *workspace_bytes, const char **kernel);\n"
                           "int %s_load(void);\n\n",
                           all.remarks->str, name, all.buffers.named->str, all.dims.named->str,
                           all.scalars.named->str, last, name, all.dims.named->str, name);
    g_string_append_printf(
        code,
        "PUBLIC int %s(%s%s%s%s)\n{\n"
        "    return run(&%s, (value[]){%s{0}}, (void *[]){%sNULL}, workspace, %s);\n}\n\n"
        "PUBLIC int %s_query(%ssize_t *workspace_bytes, const char **kernel)\n{\n"
        "    return describe(&%s, (value[]){%s{0}}, workspace_bytes, kernel);\n}\n\n"
        "PUBLIC int %s_load(void)\n{\n    return load_all(&%s);\n}\n\n",
        name, all.buffers.numbered->str, all.dims.numbered->str, all.scalars.numbered->str, last,
        routine, all.shape->str, all.given->str, has_stream ? "stream" : "NULL", name,
        all.dims.numbered->str, routine, all.shape->str, name, routine);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_string_free(texts[i], TRUE);
}
