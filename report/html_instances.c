#include "report/html_instances.h"

#include "util/order.h"
#include "util/terminal.h"

struct ks_html_instances {
    GHashTable *numbers; /* from an instance to its number + 1 */
    size_t parameter_count;
    struct ks_column places[KS_MAX_PARAMETERS], kept;
    GString *endings, *last_name;
};

struct ks_html_instances *ks_html_instances_create(void)
{
    struct ks_html_instances *instances = g_new0(struct ks_html_instances, 1);

    instances->numbers = g_hash_table_new(NULL, NULL);
    instances->endings = g_string_new(NULL);
    instances->last_name = g_string_new(NULL);
    return instances;
}

void ks_html_instances_destroy(struct ks_html_instances *instances)
{
    g_hash_table_destroy(instances->numbers);
    for (size_t i = 0; i < instances->parameter_count; i++)
        ks_column_clear(&instances->places[i]);
    ks_column_clear(&instances->kept);
    g_string_free(instances->endings, TRUE);
    g_string_free(instances->last_name, TRUE);
    g_free(instances);
}

static void add_name(struct ks_html_instances *instances, const char *name)
{
    size_t kept = 0;

    /* Only for these characters do C and JavaScript count alike. */
    while (g_ascii_isprint(name[kept]) && name[kept] == instances->last_name->str[kept])
        kept++;
    ks_column_add(&instances->kept, (int64_t)kept);
    ks_terminal_append(instances->endings, name + kept);
    g_string_append_c(instances->endings, '\n');
    g_string_assign(instances->last_name, name);
}

static void add_instance(struct ks_html_instances *instances, const ks_subject *subject,
                         int64_t instance, GString *name)
{
    int64_t rest = instance;

    g_hash_table_insert(instances->numbers, GSIZE_TO_POINTER(instance),
                        GSIZE_TO_POINTER(g_hash_table_size(instances->numbers) + 1));
    for (size_t i = subject->parameter_count; i-- > 0;) {
        ks_column_add(&instances->places[i], rest % (int64_t)subject->parameters[i].count);
        rest /= (int64_t)subject->parameters[i].count;
    }
    ks_family_instance_name(subject->family, instance, g_string_truncate(name, 0));
    add_name(instances, name->str);
}

void ks_html_instances_add(struct ks_html_instances *instances, const struct ks_ranked *ranked)
{
    g_autoptr(GArray) unseen = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GString) name = g_string_new(NULL);

    instances->parameter_count = ranked->subject->parameter_count;
    for (size_t i = 0; i < ranked->row_count; i++) {
        int64_t instance = ranked->rows[i]->result.outcome.instance;

        if (!g_hash_table_contains(instances->numbers, GSIZE_TO_POINTER(instance)))
            g_array_append_val(unseen, instance);
    }
    /* Neighbours in a space share most of their values, and of their names. */
    g_array_sort(unseen, ks_order_integers);
    for (guint i = 0; i < unseen->len; i++)
        add_instance(instances, ranked->subject, g_array_index(unseen, int64_t, i), name);
}

size_t ks_html_instances_number(const struct ks_html_instances *instances, int64_t instance)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(instances->numbers, GSIZE_TO_POINTER(instance))) -
           1;
}

cJSON *ks_html_instances_finish(struct ks_html_instances *instances)
{
    cJSON *object = cJSON_CreateObject(), *places = cJSON_CreateArray();

    for (size_t i = 0; i < instances->parameter_count; i++)
        cJSON_AddItemToArray(places, ks_column_finish(&instances->places[i]));
    ks_json_add(object, "count", cJSON_CreateNumber(g_hash_table_size(instances->numbers)));
    ks_json_add(object, "places", places);
    ks_json_add(object, "kept", ks_column_finish(&instances->kept));
    ks_json_add(object, "endings", cJSON_CreateString(instances->endings->str));
    return object;
}
