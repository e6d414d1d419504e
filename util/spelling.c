#include "util/spelling.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define MAX_COMPARED_LENGTH 48

/* Insertions, deletions, changes and swaps of neighbours, ignoring letter case. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, MAX_COMPARED_LENGTH), columns = strnlen(b, MAX_COMPARED_LENGTH);
    size_t cost[MAX_COMPARED_LENGTH + 1][MAX_COMPARED_LENGTH + 1];

    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool differs = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            size_t best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;

            best = MIN(best, cost[i - 1][j - 1] + differs);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

void ks_spelling_offer(struct ks_spelling *spelling, const char *known)
{
    size_t distance = edit_distance(spelling->word, known);

    if (spelling->nearest ? distance < spelling->distance
                          : distance <= MIN((strlen(spelling->word) + 1) / 3, 3)) {
        spelling->nearest = known;
        spelling->distance = distance;
    }
}
