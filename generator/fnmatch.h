/* fnmatch.h - shell patterns as Python's fnmatchcase reads them. */
#ifndef KS_FNMATCH_H
#define KS_FNMATCH_H
#include <stdbool.h>

/* Whether `pattern` matches all of `name`, byte by byte. It may hold `*`, `?`, `[abc]`, `[a-c]` and
 * `[!abc]`. Unlike in C's fnmatch, a backslash, a `^` and an unclosed `[` stand for themselves. */
bool ks_fnmatch(const char *name, const char *pattern);
#endif
