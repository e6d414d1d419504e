/* expr_lex.h - an expression's text as tokens. */
#ifndef KS_EXPR_LEX_H
#define KS_EXPR_LEX_H
#include "generator/value.h"

enum ks_token_kind {
    KS_TOKEN_END,
    KS_TOKEN_VALUE,
    KS_TOKEN_NAME,
    KS_TOKEN_SYMBOL, /* an operator, a bracket or a keyword */
    KS_TOKEN_BAD
};

struct ks_token {
    enum ks_token_kind kind;
    const char *start;
    size_t length;
    struct ks_value value;
    const char *fault; /* why it is bad */
};

/* The first token of `text`. The next starts at `start + length`. */
struct ks_token ks_token_read(const char *text);

/* The `for` that follows the item which starts at `token`, or else a token of another kind. */
struct ks_token ks_token_find_for(struct ks_token token);

bool ks_token_is(const struct ks_token *token, const char *spelling);
#endif
