#include "workload/profile/extraction.h"

#include <string.h>

#include "util/file.h"
#include "workload/profile/json.h"
#include "workload/profile/operation.h"
#include "workload/profile/report.h"

#define LEAST_SHARE_PCT 0.1

int ks_extraction_take_shapes(struct ks_profile *profile, const struct ks_node *shapes,
                              struct ks_error *err)
{
    if (shapes->kind != KS_NODE_MAP)
        return ks_node_fail(shapes, err, "this must map ranks to shapes, as in {3: {m: 16, ...}}");
    for (size_t i = 0; i < shapes->count; i++) {
        const struct ks_node *key = shapes->keys[i];
        int64_t rank;

        if (!ks_node_integer(key, &rank) || rank < 1 || rank > profile->hotspots->len)
            return ks_node_fail(key, err, "'%.200s' is not a rank from 1 to %u", key->text,
                                profile->hotspots->len);

        struct ks_hotspot *hotspot = profile->hotspots->pdata[rank - 1];
        if (!hotspot->operation.type)
            return ks_node_fail(key, err, "rank %s, %.200s, is of no type that can be extracted",
                                key->text, hotspot->name);
        if (ks_operation_read(&hotspot->operation, shapes->items[i], err) < 0)
            return -1;
    }
    return 0;
}

/* What the user must give, for g_free; or NULL. */
static char *ask_for_shape(const struct ks_hotspot *hotspot)
{
    const struct ks_operation *operation = &hotspot->operation;
    g_autoptr(GString) blanks = g_string_new(NULL);

    for (size_t i = 0; i < operation->type->trait_count; i++)
        if (operation->type->traits[i].role == KS_TRAIT_DIM && !operation->is_known[i])
            g_string_append_printf(blanks, ", %s: SIZE", operation->type->traits[i].name);
    if (!operation->dtype)
        g_string_append(blanks, ", dtype: TYPE");
    if (!blanks->len)
        return NULL;
    return g_strdup_printf("the profile lacks its shape; give --shapes '{%zu: {%s}}'",
                           hotspot->rank, blanks->str + strlen(", "));
}

static void add_entry(struct ks_extraction *plan, const struct ks_hotspot *hotspot,
                      struct ks_extraction_request request)
{
    struct ks_extraction_entry entry = {hotspot};
    struct ks_error cause;

    if (!request.takes_all && ks_profile_share(plan->profile, hotspot->time_ns) < LEAST_SHARE_PCT)
        entry.reason = g_strdup_printf("its share is under %g%%; --all takes it", LEAST_SHARE_PCT);
    else if ((entry.reason = ask_for_shape(hotspot)))
        entry.lacks_shape = true;
    else if (plan->folder_count == KS_EXTRACTION_MAX_FOLDERS)
        entry.reason = g_strdup_printf("a campaign holds %d sweeps", KS_EXTRACTION_MAX_FOLDERS);
    else if (!(entry.folder =
                   ks_folder_make(plan->profile, hotspot, request.has_test_sizes, &cause)))
        entry.reason = g_strdup(cause.text);
    if (entry.folder) {
        plan->folder_count++;
        plan->covered_ns += hotspot->time_ns;
    }
    g_array_append_val(plan->entries, entry);
}

static void clear_entry(void *entry)
{
    ks_folder_destroy(((struct ks_extraction_entry *)entry)->folder);
    g_free(((struct ks_extraction_entry *)entry)->reason);
}

struct ks_extraction *ks_extraction_make(const struct ks_profile *profile,
                                         struct ks_extraction_request request, struct ks_error *err)
{
    g_autoptr(ks_extraction) plan = g_new(struct ks_extraction, 1);
    const struct ks_op_type *only =
        request.type ? ks_op_rules_type(profile->rules, request.type) : NULL;

    *plan = (struct ks_extraction){profile,
                                   g_array_new(FALSE, FALSE, sizeof(struct ks_extraction_entry))};
    g_array_set_clear_func(plan->entries, clear_entry);
    if (request.type && !only) {
        g_autofree char *names = ks_op_rules_type_names(profile->rules);

        ks_error_set(err, EINVAL, "unknown kernel type '%.200s'; the types are %s", request.type,
                     names);
        return NULL;
    }
    for (size_t i = 0; i < profile->hotspots->len; i++) {
        const struct ks_hotspot *hotspot = profile->hotspots->pdata[i];

        if (hotspot->operation.type && (!only || hotspot->operation.type == only) &&
            (!request.top || plan->entries->len < request.top))
            add_entry(plan, hotspot, request);
    }
    if (plan->entries->len)
        return g_steal_pointer(&plan);
    ks_error_set(err, ENOENT, "%s has no kernel of %s %s", profile->model,
                 only ? "the type" : "a type that can be", only ? only->name : "extracted");
    return NULL;
}

void ks_extraction_destroy(struct ks_extraction *plan)
{
    if (plan)
        g_array_unref(plan->entries);
    g_free(plan);
}

static void put_folder(yajl_gen json, const struct ks_op_type *type, const struct ks_folder *folder)
{
    ks_put_text(json, "family", type->family);
    ks_put_map(json, "test_sizes");
    for (size_t i = 0; i < folder->size_count; i++)
        ks_put_shape(json, folder->sizes[i].label, &folder->sizes[i].operation, false);
    yajl_gen_map_close(json);
    ks_put_list(json, "notes");
    for (size_t i = 0; i < folder->notes->len; i++)
        ks_put_text(json, NULL, folder->notes->pdata[i]);
    yajl_gen_array_close(json);
}

static void put_entries(yajl_gen json, const char *key, const struct ks_extraction *plan,
                        bool have_folders)
{
    ks_put_list(json, key);
    for (size_t i = 0; i < plan->entries->len; i++) {
        const struct ks_extraction_entry *entry =
            &g_array_index(plan->entries, struct ks_extraction_entry, i);
        const struct ks_hotspot *hotspot = entry->hotspot;
        const struct ks_op_type *type = hotspot->operation.type;

        if (have_folders != (entry->folder != NULL))
            continue;
        ks_put_map(json, NULL);
        ks_put_integer(json, "rank", (int64_t)hotspot->rank);
        if (entry->folder)
            ks_put_text(json, "file", entry->folder->family_path);
        ks_put_text(json, "op_type", type->name);
        ks_put_shape(json, "model_shape", &hotspot->operation, true);
        ks_put_real(json, "gpu_time_ms", (double)hotspot->time_ns / 1e6, 3);
        ks_put_real(json, "pct_total", ks_profile_share(plan->profile, hotspot->time_ns), 1);
        ks_put_text(json, "estimated_speedup_potential", type->potential);
        ks_put_text(json, "name", hotspot->name);
        ks_put_operation(json, &hotspot->operation);
        if (entry->folder)
            put_folder(json, type, entry->folder);
        else
            ks_put_text(json, "reason", entry->reason);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static char *plan_json(const struct ks_extraction *plan)
{
    yajl_gen json = ks_writer_open("    ");

    put_entries(json, "kernels_to_optimize", plan, true);
    ks_put_integer(json, "total_optimization_targets", (int64_t)plan->folder_count);
    ks_put_real(json, "covered_gpu_time_pct", ks_profile_share(plan->profile, plan->covered_ns), 1);
    put_entries(json, "not_extracted", plan, false);
    return ks_writer_close(json);
}

static char *campaign_yaml(const struct ks_extraction *plan)
{
    GString *yaml = g_string_new("sweeps:\n");

    for (size_t i = 0; i < plan->entries->len; i++) {
        const struct ks_extraction_entry *entry =
            &g_array_index(plan->entries, struct ks_extraction_entry, i);

        if (entry->folder)
            g_string_append_printf(yaml, "  - family: %s  # %.1f%% of GPU time\n",
                                   entry->folder->family_path,
                                   ks_profile_share(plan->profile, entry->hotspot->time_ns));
    }
    return g_string_free(yaml, FALSE);
}

typedef int file_action(const char *path, const void *data, size_t size, struct ks_error *err);

static int refuse_to_replace(const char *path, const void *data, size_t size, struct ks_error *err)
{
    size_t old_size;
    g_autofree char *old = ks_file_read(path, size, &old_size, NULL);

    if (!g_file_test(path, G_FILE_TEST_EXISTS) ||
        (old && old_size == size && memcmp(old, data, size) == 0))
        return 0;
    return ks_fail(err, EINVAL,
                   "%s is there with other content, which may be your work; use another --out, or "
                   "--force to replace it",
                   path);
}

static int for_each_file(const struct ks_extraction *plan, const char *out, file_action *act,
                         struct ks_error *err)
{
    for (size_t i = 0; i < plan->entries->len; i++) {
        struct ks_folder *folder =
            g_array_index(plan->entries, struct ks_extraction_entry, i).folder;
        GHashTableIter files;
        void *name, *content;

        if (!folder)
            continue;
        g_hash_table_iter_init(&files, folder->files);
        while (g_hash_table_iter_next(&files, &name, &content)) {
            g_autofree char *path = g_build_filename(out, name, NULL);

            if (act(path, g_bytes_get_data(content, NULL), g_bytes_get_size(content), err) < 0)
                return -1;
        }
    }
    return 0;
}

/* A campaign that has nothing but the lines of campaign_yaml is nobody's work. */
static bool is_plain_campaign(const char *path)
{
    g_autofree char *old = ks_file_read(path, KS_DOC_MAX_BYTES, NULL, NULL);

    return old &&
           !g_regex_match_simple("^(?!sweeps:$|  - family: kernel_\\S+  # \\S+ of GPU time$).", old,
                                 G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

int ks_extraction_write(const struct ks_extraction *plan, const char *out, bool overwrites,
                        struct ks_error *err)
{
    g_autofree char *campaign_path = g_build_filename(out, KS_EXTRACTION_CAMPAIGN, NULL);
    g_autofree char *report_path = g_build_filename(out, "profile_report.json", NULL);
    g_autofree char *campaign = campaign_yaml(plan), *report = ks_profile_json(plan->profile);
    g_autofree char *targets = plan_json(plan);

    if (!overwrites && (for_each_file(plan, out, refuse_to_replace, err) < 0 ||
                        (plan->folder_count && !is_plain_campaign(campaign_path) &&
                         refuse_to_replace(campaign_path, campaign, strlen(campaign), err) < 0)))
        return -1;
    if (for_each_file(plan, out, ks_file_write, err) < 0 ||
        (!ks_profile_is_from(plan->profile, report_path) &&
         ks_file_write(report_path, report, strlen(report), err) < 0) ||
        ks_file_write_text(out, "optimization_plan.json", targets, err) < 0)
        return -1;
    return plan->folder_count ? ks_file_write(campaign_path, campaign, strlen(campaign), err) : 0;
}
