/* bom.h - the byte order mark with which some editors begin a UTF-8 file. */
#ifndef KS_BOM_H
#define KS_BOM_H
#include <string.h>

#define KS_BOM "\xef\xbb\xbf"

/* The length of the mark that `text` begins with, or 0. */
static inline size_t ks_bom_length(const char *text)
{
    return strncmp(text, KS_BOM, strlen(KS_BOM)) == 0 ? strlen(KS_BOM) : 0;
}
#endif
