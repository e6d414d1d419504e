/* expr_parse.c - tokens to terms, with constants folded. A NULL term means that the error is set,
 * and every builder passes it on. */
#include <string.h>

#include "generator/expr_lex.h"
#include "generator/expr_tree.h"

/* A comprehension's variable. */
struct item {
    struct ks_token name;
    const struct ks_term *term;
    const struct item *outer;
};

struct parser {
    struct ks_scope *scope;
    const struct ks_node *node;
    const char *local;
    int local_slot;
    struct ks_token token;
    struct ks_error *err;
    const struct item *item; /* the innermost, or NULL */
};

/* How tightly an operator binds. */
enum level {
    CHOICE,
    OR,
    AND,
    NOT,
    COMPARISON,
    BIT_OR,
    BIT_XOR,
    BIT_AND,
    SHIFT,
    SUM,
    PRODUCT,
    SIGN
};

static const struct infix {
    const char *spelling;
    enum level level;
    enum ks_op op;
} infixes[] = {
    {"if", CHOICE, KS_OP_CHOICE},
    {"or", OR, KS_OP_OR},
    {"and", AND, KS_OP_AND},
    {"<", COMPARISON, KS_OP_LESS},
    {"<=", COMPARISON, KS_OP_AT_MOST},
    {">", COMPARISON, KS_OP_GREATER},
    {">=", COMPARISON, KS_OP_AT_LEAST},
    {"==", COMPARISON, KS_OP_EQUAL},
    {"!=", COMPARISON, KS_OP_UNEQUAL},
    {"in", COMPARISON, KS_OP_IN},
    {"not", COMPARISON, KS_OP_IN},
    {"|", BIT_OR, KS_OP_BIT_OR},
    {"^", BIT_XOR, KS_OP_BIT_XOR},
    {"&", BIT_AND, KS_OP_BIT_AND},
    {"<<", SHIFT, KS_OP_SHIFT_LEFT},
    {">>", SHIFT, KS_OP_SHIFT_RIGHT},
    {"+", SUM, KS_OP_ADD},
    {"-", SUM, KS_OP_SUBTRACT},
    {"*", PRODUCT, KS_OP_MULTIPLY},
    {"/", PRODUCT, KS_OP_DIVIDE},
    {"//", PRODUCT, KS_OP_FLOOR_DIVIDE},
    {"%", PRODUCT, KS_OP_MODULO},
};

static const struct ks_term *refuse(struct parser *parser, const char *cause)
{
    ks_node_error(parser->node, parser->err, "%s, in '%.300s'", cause, parser->node->text);
    return NULL;
}

static const struct ks_term *refuse_token(struct parser *parser, const char *expected)
{
    const struct ks_token *token = &parser->token;
    g_autofree char *rest = g_utf8_make_valid(token->start, (gssize)strnlen(token->start, 20));
    g_autofree char *cause = token->kind == KS_TOKEN_END
                                 ? g_strdup_printf("expected %s at the end", expected)
                                 : g_strdup_printf("expected %s at '%s'", expected, rest);

    return refuse(parser, token->fault ? token->fault : cause);
}

static const struct ks_term *refuse_depth(struct parser *parser)
{
    return refuse(parser, "the expression nests deeper than " G_STRINGIFY(
                              KS_EXPR_MAX_DEPTH) " levels, counting the names that it uses");
}

static void advance(struct parser *parser)
{
    parser->token = ks_token_read(parser->token.start + parser->token.length);
}

static bool take(struct parser *parser, const char *symbol)
{
    if (parser->token.kind != KS_TOKEN_SYMBOL || !ks_token_is(&parser->token, symbol))
        return false;
    advance(parser);
    return true;
}

static bool expect(struct parser *parser, const char *symbol)
{
    if (take(parser, symbol))
        return true;

    g_autofree char *quoted = g_strdup_printf("'%s'", symbol);
    refuse_token(parser, quoted);
    return false;
}

/* Complete a term whose operands are set. One that faults is not folded: it may never be reached.
 */
static const struct ks_term *finish(struct parser *parser, struct ks_term *term)
{
    bool is_constant = true;

    for (size_t i = 0; i < term->count; i++) {
        const struct ks_term *operand = term->operands[i];

        if (!operand)
            return NULL;
        is_constant &= operand->op == KS_OP_CONSTANT;
        term->uses.parameters |= operand->uses.parameters;
        term->uses.inputs |= operand->uses.inputs;
        term->uses.target |= operand->uses.target;
        term->depth = MAX(term->depth, operand->depth + 1);
        term->size += operand->size;
        if (term->size > KS_EXPR_MAX_TERMS)
            return refuse(parser, "the expression has more than " G_STRINGIFY(
                                      KS_EXPR_MAX_TERMS) " terms, counting the names that it uses");
    }
    if (term->depth > KS_EXPR_MAX_DEPTH)
        return refuse_depth(parser);
    if (is_constant) {
        struct ks_frame frame = {0};
        struct ks_value value = ks_term_eval(term, &frame);

        if (!frame.fault) {
            term->op = KS_OP_CONSTANT;
            term->constant = value;
        }
    }
    return term;
}

static const struct ks_term *binary(struct parser *parser, enum ks_op op, const struct ks_term *a,
                                    const struct ks_term *b)
{
    struct ks_term *term = ks_term_create(parser->scope, op, 2);

    term->operands[0] = a;
    term->operands[1] = b;
    return finish(parser, term);
}

static const struct ks_term *ternary(struct parser *parser, enum ks_op op, const struct ks_term *a,
                                     const struct ks_term *b, const struct ks_term *c)
{
    struct ks_term *term = ks_term_create(parser->scope, op, 3);

    term->operands[0] = a;
    term->operands[1] = b;
    term->operands[2] = c;
    return finish(parser, term);
}

static const struct ks_term *list(struct parser *parser, const struct ks_term *const *items,
                                  size_t count, bool is_tuple)
{
    struct ks_term *term = ks_term_create(parser->scope, KS_OP_LIST, count);

    term->list = ks_doc_keep(parser->scope->doc,
                             g_malloc0(sizeof *term->list + count * sizeof(struct ks_value)));
    term->list->is_tuple = is_tuple;
    term->list->count = count;
    for (size_t i = 0; i < count; i++)
        term->operands[i] = items[i];
    return finish(parser, term);
}

static const struct ks_term *negation(struct parser *parser, const struct ks_term *term)
{
    return ternary(parser, KS_OP_CHOICE, term,
                   ks_term_constant(parser->scope, ks_value_bool(false)),
                   ks_term_constant(parser->scope, ks_value_bool(true)));
}

static const struct ks_term *parse(struct parser *parser, enum level least);

/* The rest of a comprehension's clauses. Its element, at `element`, is read after them, since it
 * uses their variables. */
static const struct ks_term *parse_clauses(struct parser *parser, struct ks_token element)
{
    const struct ks_term *term, *rest;

    if (parser->scope->nesting > KS_EXPR_MAX_DEPTH)
        return refuse_depth(parser);
    if (!ks_token_is(&parser->token, "for") && !ks_token_is(&parser->token, "if")) {
        struct ks_token end = parser->token;

        parser->token = element;
        term = parse(parser, CHOICE);
        if (!term || !expect(parser, "for"))
            return NULL;
        parser->token = end;
        return list(parser, &term, 1, false);
    }

    bool is_loop = ks_token_is(&parser->token, "for");
    advance(parser);

    struct item item = {parser->token, ks_term_create(parser->scope, KS_OP_ITEM, 0), parser->item};
    if (is_loop && item.name.kind != KS_TOKEN_NAME)
        return refuse_token(parser, "a name");
    if (is_loop)
        advance(parser);
    if ((is_loop && !expect(parser, "in")) || !(term = parse(parser, OR)))
        return NULL;
    parser->item = is_loop ? &item : item.outer;
    parser->scope->nesting++;
    rest = parse_clauses(parser, element);
    parser->scope->nesting--;
    parser->item = item.outer;
    return is_loop ? ternary(parser, KS_OP_FOR, term, item.term, rest)
                   : ternary(parser, KS_OP_CHOICE, term, rest, list(parser, NULL, 0, false));
}

/* What may stand first in brackets: an expression, or a comprehension, which is then all. */
static const struct ks_term *parse_first(struct parser *parser, bool *is_comprehension)
{
    struct ks_token element = parser->token, clause = ks_token_find_for(element);

    *is_comprehension = ks_token_is(&clause, "for");
    if (!*is_comprehension)
        return parse(parser, CHOICE);
    parser->token = clause;
    return parse_clauses(parser, element);
}

enum brackets { SQUARE, ROUND, CALL };

/* All up to the closing bracket. A call's arguments are a list. */
static const struct ks_term *parse_brackets(struct parser *parser, enum brackets brackets)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    const char *closer = brackets == SQUARE ? "]" : ")";
    bool is_comprehension = false;

    while (!take(parser, closer)) {
        const struct ks_term *item =
            items->len ? parse(parser, CHOICE) : parse_first(parser, &is_comprehension);

        if (!item)
            return NULL;
        g_ptr_array_add(items, (void *)item);
        if (!is_comprehension && take(parser, ","))
            continue;
        if (!expect(parser, closer))
            return NULL;
        if (brackets == ROUND ? items->len == 1 : brackets == SQUARE && is_comprehension)
            return item;
        break;
    }
    return list(parser, (const struct ks_term *const *)items->pdata, items->len,
                brackets != SQUARE);
}

static const struct ks_function *find_function(struct parser *parser, const char *name)
{
    const struct ks_function *function;

    for (function = ks_functions; function->name; function++)
        if (strcmp(function->name, name) == 0)
            return function;

    struct ks_node *known = ks_doc_node(parser->scope->doc, parser->node, KS_NODE_LIST);
    for (function = ks_functions; function->name; function++)
        ks_node_add(known, NULL, ks_doc_scalar(parser->scope->doc, known, function->name));
    ks_node_error_unknown(parser->node, "function", name, known, parser->err);
    return NULL;
}

static const struct ks_term *parse_call(struct parser *parser, const char *name)
{
    const struct ks_function *function = find_function(parser, name);
    const struct ks_term *arguments = function ? parse_brackets(parser, CALL) : NULL;

    if (!arguments)
        return NULL;
    if (arguments->count < function->least_arguments ||
        arguments->count > function->most_arguments) {
        bool has_few = arguments->count < function->least_arguments;
        size_t limit = has_few ? function->least_arguments : function->most_arguments;
        g_autofree char *cause =
            g_strdup_printf("%s() takes %s%zu argument%s, not %zu", name,
                            function->least_arguments == function->most_arguments ? ""
                            : has_few                                             ? "at least "
                                                                                  : "at most ",
                            limit, limit == 1 ? "" : "s", arguments->count);

        return refuse(parser, cause);
    }

    struct ks_term *term = ks_term_create(parser->scope, KS_OP_CALL, 1);
    term->function = function;
    term->operands[0] = arguments;
    return finish(parser, term);
}

/* values(NAME) is a constant, though NAME is not. */
static const struct ks_term *parse_values(struct parser *parser)
{
    g_autofree char *name = g_strndup(parser->token.start, parser->token.length);
    const struct ks_name *entry = g_hash_table_lookup(parser->scope->names, name);

    if (!entry || entry->binding.kind != KS_BIND_PARAMETER)
        return refuse_token(parser, "a parameter's name");
    advance(parser);
    return expect(parser, ")") ? ks_term_constant(parser->scope, entry->binding.constant) : NULL;
}

static const struct ks_term *parse_name(struct parser *parser)
{
    g_autofree char *name = g_strndup(parser->token.start, parser->token.length);

    advance(parser);
    if (take(parser, "("))
        return strcmp(name, "values") == 0 ? parse_values(parser) : parse_call(parser, name);
    for (const struct item *item = parser->item; item; item = item->outer)
        if (ks_token_is(&item->name, name))
            return item->term;
    if (g_strcmp0(name, parser->local) == 0)
        return ks_term_variable(parser->scope, KS_OP_INPUT, parser->local_slot);
    return ks_scope_resolve(parser->scope, name, parser->node, parser->err);
}

static const struct ks_term *parse_atom(struct parser *parser)
{
    const struct ks_term *term;

    if (parser->token.kind == KS_TOKEN_NAME)
        return parse_name(parser);
    if (parser->token.kind == KS_TOKEN_VALUE) {
        term = ks_term_constant(parser->scope, parser->token.value);
        advance(parser);
        return term;
    }
    if (take(parser, "["))
        return parse_brackets(parser, SQUARE);
    return take(parser, "(") ? parse_brackets(parser, ROUND) : refuse_token(parser, "a value");
}

static const struct ks_term *parse_signed(struct parser *parser, enum ks_op op, int64_t constant)
{
    return binary(parser, op, ks_term_constant(parser->scope, ks_value_int(constant)),
                  parse(parser, SIGN));
}

/* All up to the first operator of `infixes`. */
static const struct ks_term *parse_operand(struct parser *parser, enum level least)
{
    if (least <= NOT && take(parser, "not"))
        return negation(parser, parse(parser, NOT));
    if (take(parser, "-"))
        return parse_signed(parser, KS_OP_MULTIPLY, -1);
    if (take(parser, "+"))
        return parse_signed(parser, KS_OP_MULTIPLY, 1);
    if (take(parser, "~"))
        return parse_signed(parser, KS_OP_BIT_XOR, -1);

    const struct ks_term *term = parse_atom(parser);
    while (term && take(parser, "[")) {
        const struct ks_term *index = parse(parser, CHOICE);

        term = index && expect(parser, "]") ? binary(parser, KS_OP_INDEX, term, index) : NULL;
    }
    if (term && take(parser, "**"))
        return binary(parser, KS_OP_POWER, term, parse(parser, SIGN));
    return term;
}

static const struct infix *take_infix(struct parser *parser, enum level least)
{
    for (size_t i = 0; i < G_N_ELEMENTS(infixes); i++)
        if (infixes[i].level >= least && take(parser, infixes[i].spelling))
            return &infixes[i];
    return NULL;
}

/* a < b < c is a < b and b < c. */
static const struct ks_term *parse_comparisons(struct parser *parser, const struct ks_term *left,
                                               const struct infix *infix)
{
    const struct ks_term *chain = NULL;

    do {
        bool is_negated = strcmp(infix->spelling, "not") == 0;

        if (is_negated && !expect(parser, "in"))
            return NULL;

        const struct ks_term *right = parse(parser, BIT_OR);
        const struct ks_term *link = binary(parser, infix->op, left, right);
        if (is_negated)
            link = negation(parser, link);
        chain = chain ? binary(parser, KS_OP_AND, chain, link) : link;
        left = right;
    } while (chain && (infix = take_infix(parser, COMPARISON)));
    return chain;
}

static const struct ks_term *parse_choice(struct parser *parser, const struct ks_term *if_true)
{
    const struct ks_term *condition = parse(parser, OR);

    if (!condition || !expect(parser, "else"))
        return NULL;
    return ternary(parser, KS_OP_CHOICE, condition, if_true, parse(parser, CHOICE));
}

/* An expression whose outermost operators bind at least so tightly. */
static const struct ks_term *parse(struct parser *parser, enum level least)
{
    const struct ks_term *term = ++parser->scope->nesting > KS_EXPR_MAX_DEPTH
                                     ? refuse_depth(parser)
                                     : parse_operand(parser, least);
    const struct infix *infix;

    while (term && (infix = take_infix(parser, least))) {
        if (infix->level == CHOICE)
            term = parse_choice(parser, term);
        else if (infix->level == COMPARISON)
            term = parse_comparisons(parser, term, infix);
        else
            term = binary(parser, infix->op, term, parse(parser, infix->level + 1));
    }
    parser->scope->nesting--;
    return term;
}

const struct ks_term *ks_term_parse(struct ks_scope *scope, const struct ks_node *node,
                                    const char *local, int local_slot, struct ks_error *err)
{
    struct parser parser = {scope, node, local, local_slot, ks_token_read(node->text), err};
    const struct ks_term *term = parse(&parser, CHOICE);

    if (term && parser.token.kind != KS_TOKEN_END)
        return refuse_token(&parser, "an operator");
    return term;
}
