#include "generator/fnmatch.h"

#include <string.h>

static bool is_in_set(unsigned char letter, const char *at, const char *end)
{
    while (at < end) {
        size_t length = end - at >= 3 && at[1] == '-' ? 3 : 1;

        if ((unsigned char)at[0] <= letter && letter <= (unsigned char)at[length - 1])
            return true;
        at += length;
    }
    return false;
}

/* The rest of the pattern if its first element takes `letter`, or else NULL. */
static const char *take(const char *pattern, char letter)
{
    if (*pattern == '[') {
        bool is_negated = pattern[1] == '!';
        const char *first = pattern + 1 + is_negated;
        const char *end = *first ? strchr(first + 1, ']') : NULL; /* a leading ] is a member */

        if (end)
            return is_in_set(letter, first, end) != is_negated ? end + 1 : NULL;
    }
    return *pattern == '?' || *pattern == letter ? pattern + 1 : NULL;
}

/* Only the latest star ever needs to take more, which keeps the time within the lengths' product.
 */
bool ks_fnmatch(const char *name, const char *pattern)
{
    const char *after_star = NULL, *star_reach = NULL;

    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_reach = name;
        } else if ((pattern = take(pattern, *name))) {
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++star_reach;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}
