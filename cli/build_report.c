#include "cli/build_report.h"

#include <inttypes.h>

#include "report/json_parts.h"
#include "util/terminal.h"

/* For g_free. */
static char *name_of(const struct ks_build_plan *plan, int64_t member)
{
    if (member < 0)
        return g_strdup(member == KS_UNIT_REFERENCE ? "the reference"
                                                    : "ksweep's checking kernels");
    GString *name = g_string_new(NULL);
    ks_family_instance_name(plan->family, member, name);
    return g_string_free(name, FALSE);
}

static int compare_sizes(const void *a, const void *b)
{
    return (int)(*(GArray *const *)b)->len - (int)(*(GArray *const *)a)->len;
}

/* For each cause, the commonest first, an array of the members that failed with it. */
static GPtrArray *group_failures(const struct ks_build_plan *plan)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_cause = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < plan->members->len; i++) {
        const char *cause = ks_build_plan_outcome(plan, KS_MEMBER(plan, i))->cause;
        GArray *group = g_hash_table_lookup(by_cause, cause);

        if (cause && !group) {
            group = g_array_new(FALSE, FALSE, sizeof(int64_t));
            g_ptr_array_add(groups, group);
            g_hash_table_insert(by_cause, (void *)cause, group);
        }
        if (cause)
            g_array_append_val(group, KS_MEMBER(plan, i));
    }
    g_ptr_array_sort(groups, compare_sizes);
    return groups;
}

static void print_amount(int64_t amount)
{
    if (amount < 0)
        printf("%9s  ", "-");
    else
        printf("%9" PRId64 "  ", amount);
}

void ks_build_print_text(const struct ks_build_plan *plan, const struct ks_target *target)
{
    g_autoptr(GPtrArray) groups = group_failures(plan);
    struct ks_build_counts counts = ks_build_plan_count(plan);

    ks_terminal_line(stdout, "%s for %s: %d of %d instances compiled, with %s", plan->sweep->name,
                     target->arch, counts.ok, counts.ok + counts.failed, plan->compiler);
    /* A CPU's code has no resources to show. */
    if (counts.ok && target->backend != KS_BACKEND_CPU)
        printf("%9s  %9s  %9s  instance\n", "registers", "shared B", "spilled B");
    for (guint i = 0; target->backend != KS_BACKEND_CPU && i < plan->members->len; i++) {
        const struct ks_build_outcome *built = ks_build_plan_outcome(plan, KS_MEMBER(plan, i));
        g_autofree char *name = name_of(plan, KS_MEMBER(plan, i));

        if (KS_MEMBER(plan, i) < 0 || built->cause)
            continue;
        print_amount(built->resources.registers);
        print_amount(built->resources.shared_bytes);
        print_amount(built->resources.spill_bytes);
        ks_terminal_line(stdout, "%s", name);
    }
    for (guint i = 0; i < groups->len; i++) {
        const GArray *group = groups->pdata[i];
        int64_t first = g_array_index(group, int64_t, 0);
        g_autofree char *name = name_of(plan, first);

        ks_terminal_line(stdout, "%u failed: %s", group->len,
                         ks_build_plan_outcome(plan, first)->cause);
        ks_terminal_line(stdout, "  %s%s", group->len > 1 ? "such as " : "", name);
    }
    if (groups->len) {
        int64_t example = g_array_index((GArray *)groups->pdata[0], int64_t, 0);

        puts("\nThe log of the first (--format json has every log):");
        ks_terminal_lines(stdout, "", ks_build_plan_outcome(plan, example)->log);
    }
}

static void add_text(cJSON *object, const char *name, const char *text)
{
    cJSON_AddItemToObject(object, name, ks_json_value(ks_text_field(text)));
}

static void add_amount(cJSON *object, const char *name, int64_t amount)
{
    ks_json_add(object, name, ks_json_value(amount < 0 ? KS_NO_VALUE : ks_value_int(amount)));
}

static cJSON *instance_json(const struct ks_build_plan *plan, int64_t instance)
{
    const struct ks_space *space = ks_family_space(plan->family);
    const struct ks_build_outcome *built = ks_build_plan_outcome(plan, instance);
    g_autofree char *name = name_of(plan, instance);
    struct ks_value values[KS_MAX_PARAMETERS];
    size_t count;
    const struct ks_parameter *parameters = ks_space_parameters(space, &count);
    cJSON *object = cJSON_CreateObject();

    add_text(object, "name", name);
    cJSON *settings = cJSON_AddObjectToObject(object, "parameters");
    ks_space_values(space, instance, values);
    for (size_t i = 0; i < count; i++)
        ks_json_add(settings, parameters[i].name, ks_json_value(values[i]));
    add_text(object, "status", ks_status_name(built->cause ? KS_COMPILE_ERROR : KS_OK));
    cJSON_AddBoolToObject(object, "cached", built->cached);
    add_amount(object, "registers", built->resources.registers);
    add_amount(object, "shared_bytes", built->resources.shared_bytes);
    add_amount(object, "spill_bytes", built->resources.spill_bytes);
    return object;
}

static cJSON *failure_json(const struct ks_build_plan *plan, const GArray *group)
{
    cJSON *object = cJSON_CreateObject();

    add_text(object, "cause", ks_build_plan_outcome(plan, g_array_index(group, int64_t, 0))->cause);
    cJSON *logs = cJSON_AddObjectToObject(object, "logs");
    for (guint i = 0; i < group->len; i++) {
        g_autofree char *name = name_of(plan, g_array_index(group, int64_t, i));

        add_text(logs, name, ks_build_plan_outcome(plan, g_array_index(group, int64_t, i))->log);
    }
    return object;
}

static cJSON *plan_json(const struct ks_build_plan *plan)
{
    g_autoptr(GPtrArray) groups = group_failures(plan);
    cJSON *object = cJSON_CreateObject();

    add_text(object, "family", plan->sweep->name);
    add_text(object, "compiler", plan->compiler);
    add_text(object, "flags", plan->flags);
    cJSON *instances = cJSON_AddArrayToObject(object, "instances");
    for (guint i = 0; i < plan->members->len; i++)
        if (KS_MEMBER(plan, i) >= 0)
            cJSON_AddItemToArray(instances, instance_json(plan, KS_MEMBER(plan, i)));
    cJSON *failures = cJSON_AddArrayToObject(object, "failures");
    for (guint i = 0; i < groups->len; i++)
        cJSON_AddItemToArray(failures, failure_json(plan, groups->pdata[i]));
    return object;
}

void ks_build_print_json(const GArray *plans, const struct ks_target *target,
                         const struct ks_progress *progress)
{
    cJSON *root = cJSON_CreateObject();

    add_text(root, "target", target->arch);
    add_amount(root, "compiled", progress->compiled);
    add_amount(root, "cached", progress->built - progress->compiled);
    cJSON *sweeps = cJSON_AddArrayToObject(root, "sweeps");
    for (guint i = 0; i < plans->len; i++)
        cJSON_AddItemToArray(sweeps, plan_json(&g_array_index(plans, struct ks_build_plan, i)));
    char *text = cJSON_Print(root);
    if (!text)
        g_error("out of memory");
    puts(text);
    cJSON_free(text);
    cJSON_Delete(root);
}
