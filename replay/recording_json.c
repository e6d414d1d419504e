/* A Kernel Tuner cache or a T4 file as a recording. Neither has a family, so one is made up that
 * has the parameters' values and nothing else. */
#include <math.h>

#include "generator/space_sample.h"
#include "replay/json_file.h"
#include "replay/recording.h"
#include "store/merge.h"

#define FAILED_TIME 1e20 /* the time that older Kernel Tuners give a failure */
#define ITEM cJSON_GetObjectItemCaseSensitive

static const struct failure {
    const char *name;
    enum ks_status status;
} failures[] = {
    {"CompilationFailedConfig", KS_COMPILE_ERROR},
    {"InvalidConfig", KS_UNSUPPORTED},
    {"RuntimeFailedConfig", KS_CRASH},
    {"ErrorConfig", KS_CRASH},
    {"compile", KS_COMPILE_ERROR},
    {"constraints", KS_UNSUPPORTED},
    {"runtime", KS_CRASH},
    {"timeout", KS_TIMEOUT},
    {"correctness", KS_WRONG},
};

struct source {
    const cJSON *root;
    bool is_t4;
    const cJSON *entries;
    cJSON *parameters;     /* each one's distinct values, by name */
    GHashTable *positions; /* in those lists, by value_key; a list's `valueint` is its length */
};

static const char *text_or(const cJSON *item, const char *otherwise)
{
    return cJSON_IsString(item) && *item->valuestring ? item->valuestring : otherwise;
}

static const cJSON *configuration_of(const struct source *source, const cJSON *entry)
{
    return source->is_t4 ? ITEM(entry, "configuration") : entry;
}

/* A list or null stands in the family as its text. */
static cJSON *as_scalar(const cJSON *value)
{
    if (cJSON_IsNumber(value) || cJSON_IsString(value) || cJSON_IsBool(value))
        return cJSON_Duplicate(value, false);
    char *text = cJSON_PrintUnformatted(value);
    cJSON *scalar = cJSON_CreateString(text);
    cJSON_free(text);
    return scalar;
}

/* Equal for equal values of one parameter. For g_free. */
static char *value_key(const cJSON *list, const cJSON *value)
{
    if (cJSON_IsNumber(value)) {
        guint64 bits;

        memcpy(&bits, &value->valuedouble, sizeof bits);
        return g_strdup_printf("%p %" G_GUINT64_FORMAT, (void *)list, bits);
    }
    char *text = cJSON_PrintUnformatted(value);
    char *key = g_strdup_printf("%p:%s", (void *)list, text);

    cJSON_free(text);
    return key;
}

/* The value's position in the list, to which it is added if it is new. */
static size_t find_or_add(const struct source *source, cJSON *list, const cJSON *value)
{
    g_autofree char *key = value_key(list, value);
    void *position;

    if (!g_hash_table_lookup_extended(source->positions, key, NULL, &position)) {
        position = GSIZE_TO_POINTER(list->valueint++);
        g_hash_table_insert(source->positions, g_steal_pointer(&key), position);
        cJSON_AddItemToArray(list, as_scalar(value));
    }
    return GPOINTER_TO_SIZE(position);
}

static int collect_values(struct source *source, struct ks_error *err)
{
    const cJSON *names = source->is_t4 ? configuration_of(source, source->entries->child)
                                       : ITEM(source->root, "tune_params_keys");
    const cJSON *name, *entry;
    cJSON *list;
    int number = 0;

    cJSON_ArrayForEach(name, names)
        cJSON_AddArrayToObject(source->parameters, name->string ? name->string : text_or(name, ""));
    if (!source->parameters->child)
        return ks_fail(err, EINVAL, "it names no parameters");
    if (cJSON_GetArraySize(names) > KS_MAX_PARAMETERS)
        return ks_fail(err, EINVAL, "it has more than %d parameters", KS_MAX_PARAMETERS);
    if (ITEM(source->parameters, "ksweep.ranking"))
        return ks_fail(err, EINVAL, "it holds several rankings; give the store that it came from");
    cJSON_ArrayForEach(entry, source->entries) {
        number++;
        cJSON_ArrayForEach(list, source->parameters) {
            const cJSON *value = ITEM(configuration_of(source, entry), list->string);

            if (!value)
                return ks_fail(err, EINVAL, "result %d has no value for %.200s", number,
                               list->string);
            find_or_add(source, list, value);
        }
    }
    return 0;
}

static const char *keep_json(struct ks_recording *recording, const cJSON *json)
{
    char *text = cJSON_PrintUnformatted(json);
    const char *kept = g_string_chunk_insert(recording->texts, text);

    cJSON_free(text);
    return kept;
}

static void add_size(cJSON *shape, cJSON *dims, const cJSON *size)
{
    g_autofree char *name = g_strdup_printf("problem_size_%d", cJSON_GetArraySize(dims));

    if (!cJSON_IsNumber(size))
        return;
    cJSON_AddNumberToObject(shape, name, size->valuedouble);
    cJSON_AddItemToArray(dims, cJSON_CreateString(name));
}

static struct ks_recorded_series *add_series(struct ks_recording *recording,
                                             const struct source *source, struct ks_error *err)
{
    static const struct ks_file no_source = {"none.c", {"", 0}};
    g_autoptr(cJSON) shape = cJSON_CreateObject();
    g_autoptr(cJSON) family = cJSON_Parse(
        "{\"cpu\": {\"source\": \"none.c\", \"entry\": \"none\", \"reference\": \"none\", "
        "\"artifact\": \"library\", "
        "\"arguments\": [{\"name\": \"none\", \"type\": \"fp32\", \"shape\": [1], "
        "\"role\": \"out\"}]}}");
    const cJSON *about = source->is_t4 ? ITEM(source->root, "metadata") : source->root;
    const cJSON *sizes = ITEM(about, "problem_size"), *size;
    cJSON *dims = cJSON_AddArrayToObject(family, "dims");

    cJSON_AddStringToObject(family, "name", text_or(ITEM(about, "kernel_name"), "kernel"));
    cJSON_AddItemReferenceToObject(ITEM(family, "cpu"), "parameters", source->parameters);
    add_size(shape, dims, sizes);
    cJSON_ArrayForEach(size, sizes)
        add_size(shape, dims, size);

    const char *device = text_or(ITEM(about, "device_name"), "an unnamed device");
    struct ks_recorded_series *series = ks_recording_add_series(
        recording, &(struct ks_spec){keep_json(recording, family), &no_source, 1},
        &(struct ks_model){g_string_chunk_insert(recording->texts, device), "unknown", "generic",
                           .units = 1},
        err);
    if (series)
        ks_recording_add_shape(recording, series, keep_json(recording, shape), 1);
    return series;
}

static const struct failure *find_failure(const cJSON *item)
{
    for (size_t i = 0; cJSON_IsString(item) && i < G_N_ELEMENTS(failures); i++)
        if (g_str_equal(item->valuestring, failures[i].name))
            return &failures[i];
    return NULL;
}

/* Quoted or not; else NaN. */
static double number_in(const cJSON *item)
{
    char *end;

    if (!cJSON_IsString(item))
        return cJSON_GetNumberValue(item);
    double number = g_ascii_strtod(item->valuestring, &end);
    return end == item->valuestring || end[strspn(end, " ")] ? NAN : number;
}

/* Returns the microseconds in one, or -1. Real files also write "miliseconds". */
static double read_unit(const char *unit, struct ks_error *err)
{
    static const struct {
        const char *symbol, *word;
        double us;
    } units[] = {{"ns", "nanos", 1e-3}, {"us", "micros", 1},  {"µs", "μs", 1},
                 {"ms", "millis", 1e3}, {"ms", "milis", 1e3}, {"s", "sec", 1e6}};

    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (!g_ascii_strcasecmp(unit, units[i].symbol) ||
            !g_ascii_strncasecmp(unit, units[i].word, strlen(units[i].word)))
            return units[i].us;
    return ks_fail(err, EINVAL, "\"%.200s\" is no unit of time; use s, ms, us or ns", unit);
}

/* The entry's time, or NaN. `unit` is changed if the entry has its own. */
static double time_of(const struct source *source, const cJSON *entry, const char **unit)
{
    const cJSON *runtimes = ITEM(ITEM(entry, "times"), "runtimes"), *item;
    double sum = 0;

    if (!source->is_t4)
        return number_in(ITEM(entry, "time"));
    *unit = text_or(ITEM(ITEM(source->root, "metadata"), "timeunit"), *unit);
    cJSON_ArrayForEach(item, ITEM(entry, "measurements")) {
        if (g_ascii_strcasecmp(text_or(ITEM(item, "name"), ""), "time") == 0) {
            *unit = text_or(ITEM(item, "unit"), *unit);
            return number_in(ITEM(item, "value"));
        }
    }
    cJSON_ArrayForEach(item, runtimes)
        sum += number_in(item);
    return sum / MAX(cJSON_GetArraySize(runtimes), 1);
}

static struct ks_outcome outcome_of(const struct source *source, const cJSON *entry, double us)
{
    const struct failure *failure = find_failure(ITEM(entry, "invalidity"));
    struct ks_outcome outcome = {.cause = "", .detail = "", .resources = {-1, -1, -1}};

    /* In a cache, any field that is no parameter may hold the failure's name. */
    for (const cJSON *field = entry->child; field && !failure && !source->is_t4;
         field = field->next)
        if (!ITEM(source->parameters, field->string))
            failure = find_failure(field);
    if (!failure && us > 0 && us < FAILED_TIME) {
        outcome.timing = (struct ks_timing){us, us, us, 1};
    } else {
        outcome.status = failure ? failure->status : KS_CRASH;
        outcome.cause = "recorded as a failure";
        outcome.detail = failure ? failure->name : "it has no time";
    }
    return outcome;
}

static int check_verdict(const struct source *source, const cJSON *entry, struct ks_error *err)
{
    const cJSON *verdict = ITEM(entry, source->is_t4 ? "invalidity" : "__error__");

    if (find_failure(verdict) || !g_ascii_strcasecmp(text_or(verdict, "correct"), "correct"))
        return 0;
    return ks_fail(err, EINVAL, "a result has the unknown %s \"%.200s\"", verdict->string,
                   verdict->valuestring);
}

static int add_outcomes(struct ks_recording *recording, struct ks_recorded_series *series,
                        const struct source *source, struct ks_error *err)
{
    const struct ks_space *space = ks_family_space(series->family);
    size_t count;
    const struct ks_parameter *parameters = ks_space_parameters(space, &count);
    const cJSON *entry;

    cJSON_ArrayForEach(entry, source->entries) {
        const char *unit = "ms";
        double time = time_of(source, entry, &unit), unit_us = read_unit(unit, err);
        struct ks_outcome outcome = outcome_of(source, entry, time * unit_us);

        if (unit_us < 0 || check_verdict(source, entry, err) < 0)
            return -1;
        for (size_t i = 0; i < count; i++) {
            const char *name = parameters[i].name;
            size_t digit = find_or_add(source, ITEM(source->parameters, name),
                                       ITEM(configuration_of(source, entry), name));

            if (digit >= parameters[i].count)
                return ks_fail(err, EINVAL, "%.200s has one value written in two ways", name);
            outcome.instance = ks_space_with_digit(space, outcome.instance, i, digit);
        }
        /* One that is listed twice counts as it would in a merge. */
        if (ks_status_precedence(outcome.status) >=
            ks_status_precedence(ks_recorded_outcome(series, outcome.instance, 0)->status))
            ks_recording_add_outcome(recording, series, &outcome);
    }
    return 0;
}

int ks_recording_read_json(struct ks_recording *recording, const char *path, struct ks_error *err)
{
    g_autoptr(cJSON) root = ks_json_file_read(path, err);
    g_autoptr(cJSON) parameters = cJSON_CreateObject();
    g_autoptr(GHashTable) positions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool is_t4 = cJSON_IsArray(ITEM(root, "results"));
    struct source source = {root, is_t4, ITEM(root, is_t4 ? "results" : "cache"), parameters,
                            positions};
    struct ks_recorded_series *series;

    if (!root)
        return -1;
    if (!source.entries)
        return ks_fail(err, EINVAL,
                       "%s is neither a Kernel Tuner cache, which has a \"cache\", nor a T4 file, "
                       "which has \"results\"",
                       path);
    if (!source.entries->child)
        return 0;
    if (collect_values(&source, err) < 0 || !(series = add_series(recording, &source, err)) ||
        add_outcomes(recording, series, &source, err) < 0)
        return ks_fail_within(err, "%s", path);
    return 0;
}
