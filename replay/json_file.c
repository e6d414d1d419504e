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

/* The length of what only Python takes for a number, if the text begins with that; else 0. */
static size_t match_non_finite(const char *text)
{
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};

    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (*text == *words[i] && !strncmp(text, words[i], strlen(words[i])))
            return strlen(words[i]);
    return 0;
}

/* The text as JSON, for g_free: with those words quoted, and an interrupted cache closed after the
 * last whole value that is two levels deep, as its entries are. */
static char *mend(const char *text)
{
    GString *json = g_string_new(NULL);
    size_t whole = 0;
    int depth = 0;
    bool is_quoted = false;

    for (const char *at = text; *at; at++) {
        size_t length = is_quoted ? 0 : match_non_finite(at);

        if (length) {
            g_string_append_printf(json, "\"%.*s\"", (int)length, at);
            at += length - 1;
            continue;
        }
        g_string_append_c(json, *at);
        if (is_quoted && *at == '\\' && at[1]) {
            g_string_append_c(json, *++at);
        } else if (is_quoted || *at == '"') {
            is_quoted ^= *at == '"';
        } else if (*at == '{' || *at == '}') {
            depth += *at == '{' ? 1 : -1;
            whole = depth == 2 ? json->len : whole;
        }
    }
    if (depth > 0 && whole && strstr(text, "\"tune_params_keys\""))
        g_string_append(g_string_truncate(json, whole), "}}");
    return g_string_free(json, FALSE);
}

static char *read_json(const char *path, struct ks_error *err)
{
    g_autoptr(GString) text = g_string_new(NULL);

    return read_text(path, text, err) < 0 ? NULL : mend(text->str);
}

cJSON *ks_json_file_read(const char *path, struct ks_error *err)
{
    g_autofree char *json = read_json(path, err);
    const char *stop = NULL;
    int line = 1;

    if (!json)
        return NULL;
    cJSON *root = cJSON_ParseWithOpts(json, &stop, false);
    if (root)
        return root;
    for (const char *at = json; stop && at < stop; at++)
        line += *at == '\n';
    ks_error_set(err, EINVAL, "%s:%d: this is not JSON, or it is cut short", path, line);
    return NULL;
}
