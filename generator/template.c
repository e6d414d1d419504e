#include "generator/template.h"

#include <string.h>

#include "generator/expr_lex.h"
#include "generator/expr_tree.h"
#include "generator/origin.h"

#define MAX_NESTING 64 /* of conditions and included files together */

/* A chain of pieces, each with a text and then a value or a choice, if either. */
struct ks_template {
    const char *text;
    size_t length;
    const struct ks_expr *value, *condition;
    const struct ks_template *if_true, *if_false, *next;
};

struct reader {
    struct ks_scope *scope;
    struct ks_node place; /* of `at` */
    const char *at;
    int nesting;
    struct ks_error *err;
};

static struct ks_node *excerpt(struct reader *reader, const char *end)
{
    g_autofree char *text = g_strstrip(g_strndup(reader->at, (size_t)(end - reader->at)));

    return ks_doc_scalar(reader->scope->doc, &reader->place, text);
}

static void move_to(struct reader *reader, const char *end)
{
    for (; reader->at < end; reader->at++)
        reader->place.line += *reader->at == '\n';
}

/* If the line is that directive, pass it and return what follows the word. */
static const struct ks_node *take_directive(struct reader *reader, const char *word)
{
    const char *start = reader->at + strspn(reader->at, " \t"), *end = strchrnul(start, '\n');

    if (!g_str_has_prefix(start, word) ||
        (g_ascii_isalpha(word[1]) && g_ascii_isalnum(start[strlen(word)])))
        return NULL;
    reader->at = start + strlen(word);

    const struct ks_node *rest = excerpt(reader, end);
    move_to(reader, end + (*end != '\0'));
    return rest;
}

static bool ends_branch(struct reader reader)
{
    return !*reader.at || take_directive(&reader, "%elif") || take_directive(&reader, "%else") ||
           take_directive(&reader, "%end");
}

static struct ks_template *add_piece(struct reader *reader, struct ks_template **last)
{
    struct ks_template *piece = ks_doc_keep(reader->scope->doc, g_new0(struct ks_template, 1));

    if (*last)
        (*last)->next = piece;
    return *last = piece;
}

static const struct ks_expr *read_value(struct reader *reader)
{
    struct ks_token token = ks_token_read(reader->at);

    while (*token.start != '}') {
        if (token.kind == KS_TOKEN_END || token.length == 0) {
            ks_node_error(&reader->place, reader->err, "a '${' is not closed");
            return NULL;
        }
        token = ks_token_read(token.start + token.length);
    }

    const struct ks_node *node = excerpt(reader, token.start);
    move_to(reader, token.start + 1);
    return ks_expr_compile(reader->scope, node, reader->err);
}

static bool read_line(struct reader *reader, struct ks_template **last)
{
    for (;;) {
        const char *end = strchrnul(reader->at, '\n');
        const char *mark = g_strstr_len(reader->at, end - reader->at, "${");
        struct ks_template *piece = add_piece(reader, last);

        piece->text = reader->at;
        move_to(reader, mark ? mark : end + (*end != '\0'));
        piece->length = (size_t)(reader->at - piece->text);
        if (!mark)
            return true;
        reader->at += strlen("${");
        if (!(piece->value = read_value(reader)))
            return false;
    }
}

static const struct ks_template *read_branch(struct reader *reader);
static const struct ks_template *read_file(struct reader outer, const struct ks_node *name);

/* From after an %if or %elif to after its %end. */
static bool read_choice(struct reader *reader, const struct ks_node *condition,
                        struct ks_template *piece)
{
    for (const struct ks_node *next = condition; next;) {
        struct ks_template *otherwise = NULL;

        if (!(piece->condition = ks_expr_compile(reader->scope, next, reader->err)) ||
            !(piece->if_true = read_branch(reader)))
            return false;
        if ((next = take_directive(reader, "%elif"))) {
            piece->if_false = add_piece(reader, &otherwise);
            piece = otherwise;
        }
    }
    if (take_directive(reader, "%else") && !(piece->if_false = read_branch(reader)))
        return false;
    if (take_directive(reader, "%end"))
        return true;
    ks_node_error(condition, reader->err, "this %%if has no %%end");
    return false;
}

static const struct ks_template *read_branch(struct reader *reader)
{
    struct ks_template *last = NULL, *first = add_piece(reader, &last);
    bool is_good = ++reader->nesting <= MAX_NESTING;

    if (!is_good)
        ks_node_error(&reader->place, reader->err, "the template nests deeper than %d levels",
                      MAX_NESTING);
    while (is_good && !ends_branch(*reader)) {
        const struct ks_node *rest;

        if ((rest = take_directive(reader, "%if")))
            is_good = read_choice(reader, rest, add_piece(reader, &last));
        else if ((rest = take_directive(reader, "%include")))
            is_good = (add_piece(reader, &last)->if_true = read_file(*reader, rest));
        else if (!take_directive(reader, "%#"))
            is_good = read_line(reader, &last);
    }
    reader->nesting--;
    return is_good ? first : NULL;
}

static const struct ks_template *read_all(struct reader reader)
{
    const struct ks_template *template = read_branch(&reader);

    if (!template || !*reader.at)
        return template;
    ks_node_error(&reader.place, reader.err, "this line belongs to no %%if");
    return NULL;
}

static const struct ks_template *read_file(struct reader outer, const struct ks_node *name)
{
    const char *path = ks_doc_keep(outer.scope->doc, ks_origin_path(name));
    struct ks_bytes text;

    if (ks_origin_read(outer.scope->doc, path, name, &text, outer.err) < 0)
        return NULL;
    outer.place = (struct ks_node){.file = path, .line = 1};
    outer.at = text.data;
    return read_all(outer);
}

const struct ks_template *ks_template_compile(struct ks_scope *scope, const struct ks_node *node,
                                              struct ks_error *err)
{
    return read_all((struct reader){scope, *node, node->text, .err = err});
}

const struct ks_template *ks_template_read(struct ks_scope *scope, const struct ks_node *name,
                                           struct ks_error *err)
{
    return read_file((struct reader){scope, .err = err}, name);
}

int ks_template_render(const struct ks_template *template, struct ks_variables variables,
                       GString *text, struct ks_error *err)
{
    for (const struct ks_template *piece = template; piece; piece = piece->next) {
        int holds = piece->condition ? ks_expr_test(piece->condition, variables, err) : 1;
        struct ks_value value;

        g_string_append_len(text, piece->text, (gssize)piece->length);
        if (holds < 0 ||
            ks_template_render(holds ? piece->if_true : piece->if_false, variables, text, err) < 0)
            return -1;
        if (!piece->value)
            continue;
        if (ks_expr_eval(piece->value, variables, &value, err) < 0)
            return -1;
        ks_value_append(text, value);
    }
    return 0;
}
