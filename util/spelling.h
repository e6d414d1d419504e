/* spelling.h - the known word that a misspelt one most likely stands for. */
#ifndef KS_SPELLING_H
#define KS_SPELLING_H
#include <stddef.h>

/* Start with only `word` set. */
struct ks_spelling {
    const char *word;
    const char *nearest; /* of the words offered; NULL while none is near */
    size_t distance;
};

void ks_spelling_offer(struct ks_spelling *spelling, const char *known);
#endif
