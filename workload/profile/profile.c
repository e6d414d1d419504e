#include "workload/profile/profile.h"

#include <sys/stat.h>

#include "workload/profile/readers.h"
#include "workload/profile/tally.h"

/* A title such as "[report]" or "[1/2] Processing" is not JSON. */
static bool looks_like_json(const struct ks_stream *stream)
{
    bool is_in_list = false;

    for (const char *c = stream->piece; c < stream->piece + stream->size; c++) {
        if (*c == '[' && !is_in_list)
            is_in_list = true;
        else if (!g_ascii_isspace(*c))
            return *c == '{' || (is_in_list && *c == ']');
    }
    return is_in_list;
}

static int read_any(struct ks_profile *profile, const char *path, struct ks_error *err)
{
    g_autoptr(ks_stream) stream = ks_stream_open(path, err);

    if (!stream)
        return -1;
    if (!stream->size)
        return ks_fail(err, EINVAL, "%s: the file is empty", path);

    int found = looks_like_json(stream) ? ks_read_trace(profile, stream, err) : 0;
    if (found)
        return found;
    /* The other readers start again from the first byte. */
    if (!gzdirect(stream->file) || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return ks_fail(err, EINVAL,
                       "%s: this is no trace, and only a trace may be gzipped or come from a pipe",
                       path);
    return stream->size ? ks_read_kernel_table(profile, path, err)
                        : ks_read_report(profile, path, err);
}

static int fill(struct ks_profile *profile, const char *path, struct ks_error *err)
{
    if (!(profile->rules = ks_op_rules_load(err)) || read_any(profile, path, err) < 0)
        return -1;
    ks_tally_rank(profile);
    if (profile->hotspots->len == 0)
        return ks_fail(err, EINVAL, "%s: no kernel in it took any time; was GPU activity recorded?",
                       path);
    profile->peaks = ks_op_rules_peaks(profile->rules, profile->gpu_name);
    return 0;
}

struct ks_profile *ks_profile_read(const char *path, struct ks_error *err)
{
    g_autoptr(ks_profile) profile = g_new(struct ks_profile, 1);
    struct ks_error cause;

    *profile = (struct ks_profile){.class_name = "",
                                   .gpu_name = "",
                                   .input_shape = g_array_new(FALSE, FALSE, sizeof(int64_t)),
                                   .iterations = 1,
                                   .hotspots = g_ptr_array_new_with_free_func(ks_hotspot_destroy),
                                   .transfers = g_ptr_array_new_with_free_func(ks_hotspot_destroy),
                                   .notes = g_ptr_array_new(),
                                   .texts = g_string_chunk_new(4096)};
    profile->path = g_string_chunk_insert(profile->texts, path);
    profile->model = ks_tally_text(profile, path);
    if (fill(profile, path, &cause) == 0)
        return g_steal_pointer(&profile);
    ks_error_set(err, EINVAL, "%s", cause.text);
    return NULL;
}

void ks_profile_destroy(struct ks_profile *profile)
{
    if (!profile)
        return;
    g_array_unref(profile->input_shape);
    g_ptr_array_unref(profile->hotspots);
    g_ptr_array_unref(profile->transfers);
    g_ptr_array_unref(profile->notes);
    g_string_chunk_free(profile->texts);
    ks_op_rules_destroy(profile->rules);
    g_free(profile);
}

bool ks_profile_is_from(const struct ks_profile *profile, const char *path)
{
    struct stat own, other;

    return stat(profile->path, &own) == 0 && stat(path, &other) == 0 && S_ISREG(own.st_mode) &&
           own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

double ks_profile_share(const struct ks_profile *profile, int64_t time_ns)
{
    return 100.0 * (double)time_ns / (double)profile->time_ns;
}
