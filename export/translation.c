#include "export/translation.h"

#include "export/text.h"
#include "generator/argument.h"
#include "generator/expr_tree.h"

/* A larger term gets a function, so that a formula is written and worked out only once. */
#define MOST_INLINE_TERMS 8

struct ks_translation {
    uint64_t varying;
    char *prefix;
    GString *definitions;
    guint function_count;
    GPtrArray *constants; /* of terms */
    GHashTable *texts;    /* the code that stands for a constant or a function, by its term */
    GPtrArray *items;     /* the variables of the comprehensions being written, outermost first */
    const struct ks_expr *expr;
    struct ks_error failure; /* its code is 0 until there is one */
};

static const char *const operations[] = {[KS_OP_ADD] = "ADD",
                                         [KS_OP_SUBTRACT] = "SUBTRACT",
                                         [KS_OP_MULTIPLY] = "MULTIPLY",
                                         [KS_OP_DIVIDE] = "DIVIDE",
                                         [KS_OP_FLOOR_DIVIDE] = "FLOOR_DIVIDE",
                                         [KS_OP_MODULO] = "MODULO",
                                         [KS_OP_POWER] = "POWER",
                                         [KS_OP_SHIFT_LEFT] = "SHIFT_LEFT",
                                         [KS_OP_SHIFT_RIGHT] = "SHIFT_RIGHT",
                                         [KS_OP_BIT_AND] = "BIT_AND",
                                         [KS_OP_BIT_OR] = "BIT_OR",
                                         [KS_OP_BIT_XOR] = "BIT_XOR",
                                         [KS_OP_LESS] = "LESS",
                                         [KS_OP_AT_MOST] = "AT_MOST",
                                         [KS_OP_GREATER] = "GREATER",
                                         [KS_OP_AT_LEAST] = "AT_LEAST",
                                         [KS_OP_EQUAL] = "EQUAL",
                                         [KS_OP_UNEQUAL] = "UNEQUAL",
                                         [KS_OP_IN] = "IN",
                                         [KS_OP_INDEX] = "INDEX"};

/* Those that kernels/dispatch/functions.c has. */
static const char *const functions[] = {
    "min",  "max",   "abs",  "int",  "float", "round", "len",   "range",  "list", "sum",
    "ceil", "floor", "sqrt", "log2", "gcd",   "cdiv",  "align", "lookup", NULL};

struct ks_translation *ks_translation_create(uint64_t varying, const char *prefix,
                                             GString *definitions)
{
    struct ks_translation *translation = g_new0(struct ks_translation, 1);

    translation->varying = varying;
    translation->prefix = g_strdup(prefix);
    translation->definitions = definitions;
    translation->constants = g_ptr_array_new();
    translation->texts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    translation->items = g_ptr_array_new();
    return translation;
}

void ks_translation_destroy(struct ks_translation *translation)
{
    if (!translation)
        return;
    g_free(translation->prefix);
    g_ptr_array_unref(translation->constants);
    g_hash_table_unref(translation->texts);
    g_ptr_array_unref(translation->items);
    g_free(translation);
}

static bool uses_item(const struct ks_translation *translation, const struct ks_term *term)
{
    if (term->op == KS_OP_ITEM)
        return g_ptr_array_find(translation->items, term, NULL);
    for (size_t i = 0; i < term->count && translation->items->len; i++)
        if (uses_item(translation, term->operands[i]))
            return true;
    return false;
}

static void append_term(struct ks_translation *translation, const struct ks_term *term,
                        GString *code);

/* Each "%" in the form stands for the next operand. */
static void append_form(struct ks_translation *translation, const char *form,
                        const struct ks_term *const *operands, GString *code)
{
    for (; *form; form++)
        if (*form == '%')
            append_term(translation, *operands++, code);
        else
            g_string_append_c(code, *form);
}

/* The last two arguments of a function of value.h. */
static void append_items(struct ks_translation *translation, const struct ks_term *list,
                         GString *code)
{
    for (size_t i = 0; i < list->count; i++)
        append_term(translation, list->operands[i], g_string_append(code, i ? ", " : "(value[]){"));
    g_string_append_printf(code, "}, %zu)", list->count);
}

static void append_call(struct ks_translation *translation, const struct ks_term *term,
                        GString *code)
{
    const char *name = term->function->name;

    if (!g_strv_contains(functions, name) && !translation->failure.code)
        ks_node_error(ks_expr_node(translation->expr), &translation->failure,
                      "a library cannot work out %s() of a size, in '%s'", name,
                      ks_expr_node(translation->expr)->text);
    g_string_append_printf(code, "call_%s(f, ", name);
    append_items(translation, term->operands[0], code);
}

static void append_comprehension(struct ks_translation *translation, const struct ks_term *term,
                                 GString *code)
{
    append_form(translation, "({ value over = call_list(f, (value[]){%}, 1), parts; ",
                term->operands, code);
    g_string_append_printf(code,
                           "value *part = make_list(f, KIND_LIST, over.count, &parts); "
                           "for (int i = 0; i < parts.count; i++) { value item%u = over.items[i]; ",
                           translation->items->len);
    g_ptr_array_add(translation->items, (void *)term->operands[1]);
    append_form(translation, "part[i] = %; } flatten(f, KIND_LIST, parts); })", &term->operands[2],
                code);
    g_ptr_array_remove_index(translation->items, translation->items->len - 1);
}

static void append_operation(struct ks_translation *translation, const struct ks_term *term,
                             GString *code)
{
    guint depth = 0;

    switch (term->op) {
    case KS_OP_ITEM:
        g_ptr_array_find(translation->items, term, &depth);
        g_string_append_printf(code, "item%u", depth);
        break;
    case KS_OP_INPUT:
        if (term->slot == KS_SLOT_OFFSET)
            g_string_append(code, "integer(f->offset)");
        else
            g_string_append_printf(code, "f->dims[%d]", term->slot - KS_SLOT_DIMS);
        break;
    case KS_OP_AND:
        append_form(translation, "({ value left = %; truth(left) ? % : left; })", term->operands,
                    code);
        break;
    case KS_OP_OR:
        append_form(translation, "({ value left = %; truth(left) ? left : %; })", term->operands,
                    code);
        break;
    case KS_OP_CHOICE:
        append_form(translation, "(truth(%) ? % : %)", term->operands, code);
        break;
    case KS_OP_LIST:
        g_string_append_printf(code, "copy_list(f, %s, ",
                               term->list->is_tuple ? "KIND_TUPLE" : "KIND_LIST");
        append_items(translation, term, code);
        break;
    case KS_OP_FOR:
        append_comprehension(translation, term, code);
        break;
    case KS_OP_CALL:
        append_call(translation, term, code);
        break;
    default:
        g_string_append_printf(code, "operate(f, %s, ", operations[term->op]);
        append_form(translation, "%, %)", term->operands, code);
    }
}

static char *define_function(struct ks_translation *translation, const struct ks_term *term)
{
    g_autoptr(GString) body = g_string_new(NULL);

    append_operation(translation, term, body);
    guint number = translation->function_count++;

    g_string_append_printf(translation->definitions,
                           "static value %s%u(struct frame *f)\n{\n    return %s;\n}\n\n",
                           translation->prefix, number, body->str);
    return g_strdup_printf("once(f, %u, %s%u)", number, translation->prefix, number);
}

static void append_term(struct ks_translation *translation, const struct ks_term *term,
                        GString *code)
{
    char *text = g_hash_table_lookup(translation->texts, term);
    bool varies = term->uses.inputs & translation->varying;

    if (text) {
        g_string_append(code, text);
    } else if (term->op == KS_OP_CONSTANT && ks_value_is_integer(term->constant) &&
               term->constant.integer != INT64_MIN) {
        g_string_append_printf(code, "integer(%" G_GINT64_FORMAT ")", term->constant.integer);
    } else if ((varies && term->size <= MOST_INLINE_TERMS) || uses_item(translation, term)) {
        append_operation(translation, term, code);
    } else {
        text = varies ? define_function(translation, term)
                      : g_strdup_printf("constant(f, %u)", translation->constants->len);
        if (!varies)
            g_ptr_array_add(translation->constants, (void *)term);
        g_hash_table_insert(translation->texts, (void *)term, text);
        g_string_append(code, text);
    }
}

void ks_translate(struct ks_translation *translation, const struct ks_expr *expr, GString *code)
{
    translation->expr = expr;
    append_term(translation, expr->term, code);
}

int ks_translation_check(const struct ks_translation *translation, struct ks_error *err)
{
    return translation->failure.code ? ks_fail(err, EINVAL, "%s", translation->failure.text) : 0;
}

void ks_translation_constants(const struct ks_translation *translation,
                              struct ks_variables variables, GString *code)
{
    g_string_append(code, "(const value[]){");
    for (guint i = 0; i < translation->constants->len; i++) {
        g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func(g_free);
        struct ks_frame frame = {variables, .lists = lists};
        struct ks_value value = ks_term_eval(translation->constants->pdata[i], &frame);

        if (frame.fault) {
            ks_append_c_string(g_string_append(code, "{KIND_FAULT, .text = "), frame.fault, -1);
            g_string_append_c(code, '}');
        } else {
            ks_append_c_value(code, value);
        }
        g_string_append(code, ", ");
    }
    g_string_append(code, "{0}}");
}
