#include <math.h>

#include "workload/profile/json.h"
#include "workload/profile/outlook.h"
#include "workload/profile/report.h"

/* The element type that most time is spent on, or NULL. */
static const char *leading_dtype(const struct ks_profile *profile)
{
    g_autoptr(GHashTable) times = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    const struct ks_type *leader = NULL;
    int64_t most_ns = 0;

    for (size_t i = 0; i < profile->hotspots->len; i++) {
        const struct ks_hotspot *hotspot = profile->hotspots->pdata[i];
        const struct ks_type *dtype = hotspot->operation.dtype;
        int64_t *time_ns = g_hash_table_lookup(times, dtype);

        if (!time_ns)
            g_hash_table_insert(times, (void *)dtype, time_ns = g_new0(int64_t, 1));
        *time_ns += hotspot->time_ns;
        if (dtype && *time_ns > most_ns) {
            most_ns = *time_ns;
            leader = dtype;
        }
    }
    return leader ? ks_op_rules_dtype_name(profile->rules, leader) : NULL;
}

static void put_times(yajl_gen json, int64_t time_ns, int64_t calls)
{
    ks_put_real(json, "gpu_time_ms", (double)time_ns / 1e6, 3);
    ks_put_integer(json, "call_count", calls);
    ks_put_real(json, "avg_time_us", (double)time_ns / 1e3 / (double)MAX(calls, 1), 2);
}

/* A kernel, a copy or a fill. */
static void put_part(yajl_gen json, struct ks_kernel_time part)
{
    ks_put_map(json, NULL);
    ks_put_text(json, "name", part.name);
    put_times(json, part.time_ns, part.launches);
    ks_put_integer(json, "gpu_time_ns", part.time_ns);
    yajl_gen_map_close(json);
}

static void put_hotspot(yajl_gen json, const struct ks_profile *profile,
                        const struct ks_hotspot *hotspot, int64_t cumulative_ns)
{
    const struct ks_operation *operation = &hotspot->operation;
    struct ks_roofline roofline = ks_roofline_of(profile, hotspot);

    ks_put_map(json, NULL);
    ks_put_integer(json, "rank", (int64_t)hotspot->rank);
    ks_put_text(json, "name", hotspot->name);
    ks_put_text(json, "op_type", operation->type ? operation->type->name : "other");
    ks_put_text(json, "shape_info", hotspot->shape_info);
    put_times(json, hotspot->time_ns, hotspot->calls);
    ks_put_real(json, "pct_total", ks_profile_share(profile, hotspot->time_ns), 1);
    ks_put_real(json, "cumulative_pct", ks_profile_share(profile, cumulative_ns), 1);
    ks_put_text(json, "roofline", roofline.bound);
    ks_put_value(json, "autokernel_supported", ks_value_bool(operation->type != NULL));
    ks_put_text(json, "optimization_priority", ks_priority_of(profile, hotspot));

    ks_put_operation(json, operation);
    ks_put_text(json, "class", operation->class);
    ks_put_integer(json, "gpu_time_ns", hotspot->time_ns);
    ks_put_real(json, "flops", roofline.flops, 0);
    ks_put_real(json, "bytes", roofline.bytes, 0);
    ks_put_real(json, "tflops", roofline.tflops, 3);
    ks_put_real(json, "gb_s", roofline.gbps, 1);
    ks_put_real(json, "headroom", roofline.headroom, 2);
    ks_put_list(json, "kernels");
    for (size_t i = 0; i < hotspot->kernels->len; i++)
        put_part(json, g_array_index(hotspot->kernels, struct ks_kernel_time, i));
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
}

static void put_heading(yajl_gen json, const struct ks_profile *profile)
{
    struct ks_peaks peaks = profile->peaks;

    ks_put_text(json, "model", profile->model);
    ks_put_text(json, "class_name", profile->class_name);
    ks_put_list(json, "input_shape");
    for (size_t i = 0; i < profile->input_shape->len; i++)
        ks_put_integer(json, NULL, g_array_index(profile->input_shape, int64_t, i));
    yajl_gen_array_close(json);
    ks_put_text(json, "dtype", leading_dtype(profile));
    ks_put_text(json, "gpu_name", profile->gpu_name);
    ks_put_real(json, "gpu_peak_tflops_fp16", peaks.tflops > 0 ? peaks.tflops : NAN, 2);
    ks_put_real(json, "gpu_peak_bandwidth_gb_s", peaks.gbps > 0 ? peaks.gbps : NAN, 2);
    ks_put_real(json, "total_gpu_time_ms", (double)profile->time_ns / 1e6, 3);
    ks_put_integer(json, "total_kernels", profile->hotspots->len);
    ks_put_integer(json, "profile_iters", profile->iterations);
}

static void put_outlook(yajl_gen json, struct ks_outlook outlook)
{
    ks_put_map(json, "optimization_summary");
    ks_put_real(json, "supported_kernels_pct", outlook.supported_pct, 1);
    ks_put_real(json, "top5_pct", outlook.top5_pct, 1);
    ks_put_text(json, "estimated_max_speedup", outlook.assumed);
    ks_put_real(json, "roofline_known_pct", outlook.placed_pct, 1);
    ks_put_real(json, "roofline_max_speedup", outlook.roofline_speedup, 2);
    yajl_gen_map_close(json);
}

char *ks_profile_json(const struct ks_profile *profile)
{
    yajl_gen json = ks_writer_open("  ");
    int64_t cumulative_ns = 0;

    put_heading(json, profile);
    ks_put_list(json, "top_kernels");
    for (size_t i = 0; i < profile->hotspots->len; i++) {
        const struct ks_hotspot *hotspot = profile->hotspots->pdata[i];

        cumulative_ns += hotspot->time_ns;
        put_hotspot(json, profile, hotspot, cumulative_ns);
    }
    yajl_gen_array_close(json);
    put_outlook(json, ks_outlook_of(profile));

    ks_put_integer(json, "total_gpu_time_ns", profile->time_ns);
    ks_put_integer(json, "total_launches", profile->launches);
    ks_put_integer(json, "gpu_memory_bytes", profile->memory_bytes);
    ks_put_list(json, "copies_and_fills");
    for (size_t i = 0; i < profile->transfers->len; i++) {
        const struct ks_hotspot *transfer = profile->transfers->pdata[i];

        put_part(json, (struct ks_kernel_time){transfer->name, transfer->time_ns, transfer->calls});
    }
    yajl_gen_array_close(json);
    ks_put_list(json, "notes");
    for (size_t i = 0; i < profile->notes->len; i++)
        ks_put_text(json, NULL, profile->notes->pdata[i]);
    yajl_gen_array_close(json);
    return ks_writer_close(json);
}
