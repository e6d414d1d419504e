#include "replay/json_file.h"

#include <stdbool.h>
#include <string.h>
#include <zlib.h>

#define MAX_BYTES ((size_t)2 << 30)

/* zlib passes a file that is not gzipped through. */
static int read_text(const char *path, GString *text, struct ks_error *err)
{
    gzFile file = gzopen(path, "rbe");
    char chunk[1 << 16];
    int code;

    if (!file)
        return ks_fail(err, EINVAL, "cannot read %s: %s", path, g_strerror(errno));
    for (int size; text->len <= MAX_BYTES && (size = gzread(file, chunk, sizeof chunk)) > 0;)
        g_string_append_len(text, chunk, size);
    const char *problem = gzerror(file, &code);
    if (code != Z_OK)
        ks_error_set(err, EINVAL, "cannot read %s", problem);
    else if (text->len > MAX_BYTES)
        ks_error_set(err, EINVAL, "%s holds more than %zu GiB", path, MAX_BYTES >> 30);
    gzclose(file);
    return code == Z_OK && text->len <= MAX_BYTES ? 0 : -1;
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
