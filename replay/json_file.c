#include "replay/json_file.h"

#include <stdbool.h>
#include <string.h>

#include "util/stream.h"

#define MAX_BYTES ((size_t)1 << 30)
#define MAX_VALUES 25000000 /* each takes 80 bytes or more in cJSON's tree */

/* At least the number of values: each but the first follows one of these marks. */
static size_t count_values(const char *chunk, size_t size)
{
    size_t count = 0;

    for (size_t i = 0; i < size; i++)
        count += chunk[i] == ',' || chunk[i] == '[' || chunk[i] == '{';
    return count;
}

static int read_text(const char *path, GString *text, struct ks_error *err)
{
    g_autoptr(ks_stream) stream = ks_stream_open(path, err);
    size_t values = 0;

    while (stream && stream->size) {
        if (memchr(stream->piece, 0, stream->size))
            return ks_fail(err, EINVAL, "%s is neither a store nor JSON in UTF-8", path);
        values += count_values(stream->piece, stream->size);
        if (text->len + stream->size >= MAX_BYTES || values > MAX_VALUES)
            return ks_fail(err, EINVAL, "%s is past the limit of %zu GiB or %d values", path,
                           MAX_BYTES >> 30, MAX_VALUES);
        g_string_append_len(text, stream->piece, (gssize)stream->size);
        if (ks_stream_next(stream, err) < 0)
            return -1;
    }
    return stream ? 0 : -1;
}

/* Blank out what only Python takes for numbers. Returns the length up to the end of the last whole
 * value that is two levels deep, as a cache's entries are; or 0 if all brackets close. */
static size_t scan(char *text)
{
    size_t whole = 0;
    int depth = 0;
    bool is_quoted = false;

    for (char *at = text; *at; at++) {
        if (is_quoted && *at == '\\' && at[1]) {
            at++;
        } else if (is_quoted || *at == '"') {
            is_quoted ^= *at == '"';
        } else if (*at == '{' || *at == '}') {
            depth += *at == '{' ? 1 : -1;
            whole = depth == 2 ? (size_t)(at - text) + 1 : whole;
        } else if ((*at == 'N' && !strncmp(at, "NaN", 3)) ||
                   (*at == 'I' && !strncmp(at, "Infinity", 8))) {
            memset(at, ' ', *at == 'N' ? 3 : 8);
            *at = '0';
        }
    }
    return depth > 0 ? whole : 0;
}

cJSON *ks_json_file_read(const char *path, struct ks_error *err)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *stop = NULL;
    int line = 1;

    if (read_text(path, text, err) < 0)
        return NULL;
    size_t whole = scan(text->str);
    if (whole && strstr(text->str, "\"tune_params_keys\""))
        g_string_append(g_string_truncate(text, whole), "}}");
    cJSON *root = cJSON_ParseWithOpts(text->str, &stop, false);
    if (root)
        return root;
    for (const char *at = text->str; stop && at < stop; at++)
        line += *at == '\n';
    ks_error_set(err, EINVAL, "%s:%d: this is not JSON, or it is cut short", path, line);
    return NULL;
}
