#include "generator/expr_lex.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "generator/expr.h"

/* The first spelling that the text starts with applies. Those with advice are C's. */
static const struct {
    const char *spelling, *advice;
} symbols[] = {
    {"&&", "write 'and' for '&&'"},
    {"||", "write 'or' for '||'"},
    {"**"},
    {"//"},
    {"<<"},
    {">>"},
    {"<="},
    {">="},
    {"=="},
    {"!="},
    {"=", "write '==' to compare"},
    {"!", "write 'not' for '!'"},
    {"?", "write 'a if c else b' for 'c ? a : b'"},
};

static const char single_symbols[] = "+-*/%&|^~<>()[],";
static const char *const keywords[] = {"and", "or", "not", "in", "if", "else", "for", NULL};

bool ks_token_is(const struct ks_token *token, const char *spelling)
{
    return strlen(spelling) == token->length && memcmp(token->start, spelling, token->length) == 0;
}

static bool is_word_letter(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_';
}

static void read_word(struct ks_token *token)
{
    while (is_word_letter(token->start[token->length]))
        token->length++;
    token->kind = KS_TOKEN_NAME;
    for (const char *const *keyword = keywords; *keyword; keyword++)
        if (ks_token_is(token, *keyword))
            token->kind = KS_TOKEN_SYMBOL;

    bool is_true = ks_token_is(token, "True") || ks_token_is(token, "true");
    if (is_true || ks_token_is(token, "False") || ks_token_is(token, "false")) {
        token->kind = KS_TOKEN_VALUE;
        token->value = ks_value_bool(is_true);
    }
}

static int number_base(const char *text)
{
    int mark = text[0] == '0' ? g_ascii_tolower(text[1]) : 0;

    return mark == 'x' ? 16 : mark == 'o' ? 8 : mark == 'b' ? 2 : 10;
}

static void read_number(struct ks_token *token)
{
    g_autoptr(GString) digits = g_string_new(NULL);
    int base = number_base(token->start);
    const char *at = token->start + (base == 10 ? 0 : 2);
    char *end;

    for (; is_word_letter(*at) || *at == '.' ||
           (base == 10 && (*at == '+' || *at == '-') && g_ascii_tolower(at[-1]) == 'e');
         at++)
        if (*at != '_' || !g_ascii_isxdigit(at[1]))
            g_string_append_c(digits, *at);
    token->length = (size_t)(at - token->start);
    token->kind = KS_TOKEN_VALUE;
    errno = 0;
    if (base == 10 && strpbrk(digits->str, ".eE")) {
        token->value = ks_value_float(g_ascii_strtod(digits->str, &end));
        if (!isfinite(token->value.real))
            token->fault = "a number is too large";
    } else {
        token->value = ks_value_int(g_ascii_strtoll(digits->str, &end, base));
        if (errno == ERANGE)
            token->fault = "a number does not fit a 64-bit integer";
    }
    if (*end || !digits->len)
        token->fault = "a number is malformed";
}

static void read_string(struct ks_token *token)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *at = token->start + 1;

    for (; *at && *at != *token->start; at++) {
        bool is_escape = *at == '\\' && at[1] && strchr("\\'\"nt", at[1]);

        at += is_escape;
        g_string_append_c(text, is_escape && *at == 'n'   ? '\n'
                                : is_escape && *at == 't' ? '\t'
                                                          : *at);
    }
    if (!*at) {
        token->fault = "a string is not closed";
        return;
    }
    token->kind = KS_TOKEN_VALUE;
    token->length = (size_t)(at + 1 - token->start);
    token->value = ks_value_string(text->str);
}

static void read_symbol(struct ks_token *token)
{
    token->kind = KS_TOKEN_SYMBOL;
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++) {
        if (strncmp(token->start, symbols[i].spelling, strlen(symbols[i].spelling)) == 0) {
            token->length = strlen(symbols[i].spelling);
            token->fault = symbols[i].advice;
            return;
        }
    }
    token->length = 1;
    if (!strchr(single_symbols, *token->start))
        token->kind = KS_TOKEN_BAD;
}

struct ks_token ks_token_read(const char *text)
{
    while (g_ascii_isspace(*text))
        text++;

    struct ks_token token = {.kind = KS_TOKEN_END, .start = text};
    if (g_ascii_isdigit(text[0]) || (text[0] == '.' && g_ascii_isdigit(text[1])))
        read_number(&token);
    else if (is_word_letter(*text))
        read_word(&token);
    else if (*text == '\'' || *text == '"')
        read_string(&token);
    else if (*text)
        read_symbol(&token);
    if (token.fault)
        token.kind = KS_TOKEN_BAD;
    return token;
}

struct ks_token ks_token_find_for(struct ks_token token)
{
    /* Each bracket looks ahead, so a long run of them must not be read to its end. */
    for (int depth = 0;
         token.kind != KS_TOKEN_END && token.kind != KS_TOKEN_BAD && depth <= KS_EXPR_MAX_DEPTH;
         token = ks_token_read(token.start + token.length)) {
        if (token.kind != KS_TOKEN_SYMBOL)
            continue;
        if (depth == 0 && (ks_token_is(&token, "for") || strchr(",)]", *token.start)))
            break;
        depth += (strchr("([", *token.start) != NULL) - (strchr(")]", *token.start) != NULL);
    }
    return token;
}
