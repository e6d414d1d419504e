#include "workload/profile/tally.h"

const char *ks_tally_text(struct ks_profile *profile, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    return g_string_chunk_insert_const(profile->texts, valid);
}

void ks_tally_note(struct ks_profile *profile, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    g_ptr_array_add(profile->notes, (void *)ks_tally_text(profile, text));
}

struct ks_hotspot *ks_tally_open(struct ks_profile *profile, const char *name,
                                 const char *shape_info, struct ks_operation operation)
{
    struct ks_hotspot *hotspot = g_new(struct ks_hotspot, 1);

    *hotspot = (struct ks_hotspot){
        ks_tally_text(profile, name), ks_tally_text(profile, shape_info), operation,
        .kernels = g_array_new(FALSE, FALSE, sizeof(struct ks_kernel_time)),
        .is_transfer = g_strcmp0(operation.class, "transfer") == 0};
    g_ptr_array_add(hotspot->is_transfer ? profile->transfers : profile->hotspots, hotspot);
    return hotspot;
}

void ks_hotspot_destroy(void *hotspot)
{
    g_array_unref(((struct ks_hotspot *)hotspot)->kernels);
    g_free(hotspot);
}

void ks_tally_add(struct ks_hotspot *hotspot, struct ks_kernel_time kernel)
{
    hotspot->time_ns += kernel.time_ns;
    for (size_t i = 0; i < hotspot->kernels->len; i++) {
        struct ks_kernel_time *known = &g_array_index(hotspot->kernels, struct ks_kernel_time, i);

        if (known->name == kernel.name) {
            known->time_ns += kernel.time_ns;
            known->launches += kernel.launches;
            return;
        }
    }
    g_array_append_val(hotspot->kernels, kernel);
}

int ks_tally_count(struct ks_profile *profile, int64_t time_ns, int64_t launches,
                   struct ks_error *err)
{
    profile->time_ns += time_ns;
    profile->launches += launches;
    if (MAX(profile->time_ns, profile->launches) > 100 * KS_TALLY_MAX)
        return ks_fail(err, EINVAL, "the times or the calls add up to over 10^18");
    return 0;
}

static int longer_first(int64_t a, int64_t b)
{
    return (a < b) - (a > b);
}

static int by_kernel_time(const void *a, const void *b)
{
    return longer_first(((const struct ks_kernel_time *)a)->time_ns,
                        ((const struct ks_kernel_time *)b)->time_ns);
}

static int by_hotspot_time(const void *a, const void *b)
{
    return longer_first((*(struct ks_hotspot *const *)a)->time_ns,
                        (*(struct ks_hotspot *const *)b)->time_ns);
}

static void sort_hotspots(GPtrArray *hotspots)
{
    g_ptr_array_sort(hotspots, by_hotspot_time);
    for (size_t i = 0; i < hotspots->len; i++) {
        struct ks_hotspot *hotspot = hotspots->pdata[i];

        g_array_sort(hotspot->kernels, by_kernel_time);
        hotspot->rank = hotspot->is_transfer ? 0 : i + 1;
        if (hotspot->time_ns == 0)
            g_ptr_array_set_size(hotspots, (int)i);
    }
}

void ks_tally_rank(struct ks_profile *profile)
{
    sort_hotspots(profile->hotspots);
    sort_hotspots(profile->transfers);
}
