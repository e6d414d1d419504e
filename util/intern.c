#include "util/intern.h"

#include <glib.h>

const char *ks_intern(const char *text)
{
    static GStringChunk *texts;

    if (!texts)
        texts = g_string_chunk_new(1 << 14);
    return text ? g_string_chunk_insert_const(texts, text) : NULL;
}
