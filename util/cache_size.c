#include "util/cache_size.h"

#include <fts.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "util/blobs.h"
#include "util/file.h"
#include "util/order.h"

#define DEFAULT_LIMIT_BYTES ((int64_t)20 << 30)
#define TRIM_EVERY_S 600
#define ENTRY_DEPTH 3 /* KIND/ab/cdef */

struct entry {
    const char *path;
    int64_t bytes;
    time_t used;
};

int ks_cache_limit(int64_t *limit_bytes, struct ks_error *err)
{
    static const char units[] = "KMGT";
    const char *text = g_getenv("KSWEEP_CACHE_LIMIT");
    char *unit = NULL;

    *limit_bytes = DEFAULT_LIMIT_BYTES;
    if (!text || !*text)
        return 0;
    if (!g_regex_match_simple("^\\d{1,6}(\\.\\d+)? ?[KMGT](i?B)?\\z", text,
                              G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return ks_fail(err, EINVAL,
                       "KSWEEP_CACHE_LIMIT is '%s', and not a size such as 500M or 20G", text);
    double number = g_ascii_strtod(text, &unit);
    int power = (int)(strchr(units, g_ascii_toupper(unit[*unit == ' '])) - units) + 1;
    *limit_bytes = (int64_t)ldexp(number, 10 * power);
    return 0;
}

static int least_recent_first(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;

    return KS_ORDER(a->used, b->used);
}

struct ks_cache_size ks_cache_trim(int64_t limit_bytes)
{
    g_autofree char *root = ks_cache_root();
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
    g_autoptr(GStringChunk) paths = g_string_chunk_new(1 << 16);
    FTS *walk = fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    struct ks_cache_size size = {0};

    for (FTSENT *file; walk && (file = fts_read(walk));) {
        /* Only what we put there: other things of ksweep's may share the folder. */
        if (file->fts_info == FTS_D && file->fts_level == 1 &&
            !g_str_equal(file->fts_name, "blobs") && !g_str_equal(file->fts_name, "units"))
            fts_set(walk, file, FTS_SKIP);
        if (file->fts_info != FTS_F || file->fts_level != ENTRY_DEPTH)
            continue;
        const struct stat *info = file->fts_statp;
        struct entry entry = {g_string_chunk_insert(paths, file->fts_path),
                              MAX(512 * info->st_blocks, info->st_size),
                              MAX(info->st_atime, info->st_mtime)};
        g_array_append_val(entries, entry);
        size.files++;
        size.bytes += entry.bytes;
    }
    if (walk)
        fts_close(walk);
    g_array_sort(entries, least_recent_first);
    for (guint i = 0; i < entries->len && size.bytes > limit_bytes; i++) {
        const struct entry *entry = &g_array_index(entries, struct entry, i);

        if (unlink(entry->path) == 0 || errno == ENOENT) {
            size.files--;
            size.bytes -= entry->bytes;
        }
    }
    return size;
}

void ks_cache_trim_if_due(int64_t limit_bytes)
{
    g_autofree char *root = ks_cache_root();
    g_autofree char *stamp = g_build_filename(root, "trimmed", NULL);
    g_autofree char *limit = g_strdup_printf("%" G_GINT64_FORMAT "\n", limit_bytes);
    g_autofree char *last_limit = ks_file_read(stamp, 64, NULL, NULL);
    struct stat info;

    if (g_strcmp0(limit, last_limit) == 0 && stat(stamp, &info) == 0 &&
        time(NULL) - info.st_mtime < TRIM_EVERY_S)
        return;
    if (ks_cache_trim(limit_bytes).files)
        ks_file_write(stamp, limit, strlen(limit), NULL);
}
