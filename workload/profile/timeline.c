#include "workload/profile/timeline.h"

#include <stdlib.h>
#include <string.h>

#include "util/order.h"
#include "workload/profile/operation.h"
#include "workload/profile/tally.h"

#define SEPARATOR "\x1f"
/* As a call's external id: its kernels belong to no operator. */
#define GRAPH_LAUNCH INT64_MIN

/* A kernel's name, or an operator's with its arguments, and what is known of it. */
struct subject {
    struct ks_hotspot *hotspot; /* NULL until it has time of its own */
    const char *name;           /* these two are NULL until first needed */
    struct ks_operation *operation;
    uint32_t number;
    bool may_be_whole;
    char key[]; /* the name, and for an operator each field of its arguments after a SEPARATOR */
};

struct kernel {
    int64_t external_id, correlation, duration_ns;
    struct subject *subject;
};

/* An operator, or a call of the GPU's runtime. */
struct span {
    int64_t id; /* an operator's external id, or a call's correlation */
    int64_t start_ns;
    union {
        int64_t end_ns;      /* of an operator */
        int64_t external_id; /* of a call; or of the operator that a part belongs to */
    };
    uint32_t thread;
    uint32_t subject : 30, is_counted : 1, is_part : 1;
};

struct ks_timeline {
    struct ks_profile *profile;
    GArray *kernels, *operators, *calls;
    GHashTable *subjects_by_key;
    GPtrArray *subjects;
    GString *key;
    bool may_have_wholes;
};

static void destroy_subject(void *subject)
{
    g_free(((struct subject *)subject)->operation);
    g_free(subject);
}

struct ks_timeline *ks_timeline_create(struct ks_profile *profile)
{
    struct ks_timeline *timeline = g_new(struct ks_timeline, 1);

    *timeline = (struct ks_timeline){profile,
                                     g_array_new(FALSE, FALSE, sizeof(struct kernel)),
                                     g_array_new(FALSE, FALSE, sizeof(struct span)),
                                     g_array_new(FALSE, FALSE, sizeof(struct span)),
                                     g_hash_table_new(g_str_hash, g_str_equal),
                                     g_ptr_array_new_with_free_func(destroy_subject),
                                     g_string_new(NULL)};
    return timeline;
}

void ks_timeline_destroy(struct ks_timeline *timeline)
{
    if (!timeline)
        return;
    g_array_unref(timeline->kernels);
    g_array_unref(timeline->operators);
    g_array_unref(timeline->calls);
    g_hash_table_unref(timeline->subjects_by_key);
    g_ptr_array_unref(timeline->subjects);
    g_string_free(timeline->key, TRUE);
    g_free(timeline);
}

static struct subject *find_subject(struct ks_timeline *timeline, const char *key)
{
    struct subject *subject = g_hash_table_lookup(timeline->subjects_by_key, key);

    if (!subject) {
        size_t size = strlen(key) + 1;

        subject = g_malloc0(sizeof *subject + size);
        subject->number = timeline->subjects->len;
        memcpy(subject->key, key, size);
        g_ptr_array_add(timeline->subjects, subject);
        g_hash_table_insert(timeline->subjects_by_key, subject->key, subject);
    }
    return subject;
}

/* Cut an operator's key into its fields, from the end, since the name may hold any byte. */
static struct ks_op_arguments split_key(char *key)
{
    struct ks_op_arguments arguments;
    const char **fields[] = {&arguments.scalars, &arguments.strides, &arguments.types,
                             &arguments.dims};

    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        char *separator = strrchr(key, *SEPARATOR);

        *fields[i] = separator ? separator + 1 : "";
        if (separator)
            *separator = '\0';
    }
    return arguments;
}

static const struct ks_operation *study(struct ks_timeline *timeline, struct subject *subject)
{
    if (!subject->operation) {
        g_autofree char *name = g_strdup(subject->key);
        struct ks_op_arguments arguments = split_key(name);
        struct ks_operation operation =
            ks_op_rules_recognize(timeline->profile->rules, name, &arguments);

        subject->name = ks_tally_text(timeline->profile, name);
        subject->operation = g_new(struct ks_operation, 1);
        *subject->operation = operation;
    }
    return subject->operation;
}

static struct ks_hotspot *hotspot_of(struct ks_timeline *timeline, struct subject *subject)
{
    if (!subject->hotspot) {
        const struct ks_operation *operation = study(timeline, subject);
        g_autofree char *key = g_strdup(subject->key);

        subject->hotspot =
            ks_tally_open(timeline->profile, subject->name, split_key(key).dims, *operation);
    }
    return subject->hotspot;
}

int ks_timeline_add_kernel(struct ks_timeline *timeline, const struct ks_event *event,
                           struct ks_error *err)
{
    struct kernel kernel = {event->external_id, event->correlation, event->duration_ns,
                            find_subject(timeline, event->name)};

    g_array_append_val(timeline->kernels, kernel);
    return ks_tally_count(timeline->profile, event->duration_ns, 1, err);
}

int ks_timeline_add_transfer(struct ks_timeline *timeline, const struct ks_event *event,
                             struct ks_error *err)
{
    /* The separator keeps it apart from a kernel of the same name. */
    g_string_append(g_string_assign(timeline->key, event->name), SEPARATOR);

    struct subject *subject = find_subject(timeline, timeline->key->str);
    if (!subject->hotspot)
        subject->hotspot =
            ks_tally_open(timeline->profile, event->name, "", (struct ks_operation){"transfer"});
    subject->hotspot->calls++;
    subject->hotspot->time_ns += event->duration_ns;
    if (subject->hotspot->time_ns > KS_TALLY_MAX)
        return ks_fail(err, EINVAL, "the copies add up to over 10^16 ns");
    return 0;
}

void ks_timeline_add_operator(struct ks_timeline *timeline, const struct ks_event *event)
{
    /* Offsets and the like differ from call to call, and would make each call a subject. */
    enum ks_op_cover cover = ks_op_rules_cover(timeline->profile->rules, event->name);
    const char *fields[] = {event->arguments.dims, event->arguments.types,
                            cover ? event->arguments.strides : "",
                            cover ? event->arguments.scalars : ""};

    g_string_assign(timeline->key, event->name);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        g_string_append(g_string_append_c(timeline->key, *SEPARATOR), fields[i]);

    struct subject *subject = find_subject(timeline, timeline->key->str);
    struct span span = {event->external_id ? event->external_id
                                           : -1 - (int64_t)timeline->operators->len,
                        event->start_ns, .end_ns = event->start_ns + event->duration_ns,
                        .thread = event->thread, .subject = subject->number};

    subject->may_be_whole = cover == KS_COVER_WHOLE;
    timeline->may_have_wholes |= subject->may_be_whole;
    g_array_append_val(timeline->operators, span);
}

void ks_timeline_add_call(struct ks_timeline *timeline, const struct ks_event *event)
{
    struct span span = {event->correlation, event->start_ns,
                        .external_id =
                            strstr(event->name, "GraphLaunch") ? GRAPH_LAUNCH : event->external_id,
                        .thread = event->thread};

    if (event->correlation)
        g_array_append_val(timeline->calls, span);
}

static int by_id(const void *a, const void *b)
{
    return KS_ORDER(((const struct span *)a)->id, ((const struct span *)b)->id);
}

static int by_start(const struct span *a, const struct span *b)
{
    return a->thread != b->thread ? KS_ORDER(a->thread, b->thread)
                                  : KS_ORDER(a->start_ns, b->start_ns);
}

static int outer_first(const void *a, const void *b)
{
    int order = by_start(a, b);

    return order ? order
                 : KS_ORDER(((const struct span *)b)->end_ns, ((const struct span *)a)->end_ns);
}

/* Give each call without an external id that of the innermost operator around it. */
static void enclose_calls(struct ks_timeline *timeline)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    size_t next = 0;

    g_array_sort(timeline->operators, outer_first);
    g_array_sort(timeline->calls, outer_first);

    struct span *operators = (void *)timeline->operators->data;
    for (size_t i = 0; i < timeline->calls->len; i++) {
        struct span *call = &g_array_index(timeline->calls, struct span, i);

        while (next < timeline->operators->len && by_start(&operators[next], call) <= 0)
            g_ptr_array_add(open, &operators[next++]);
        while (open->len && !call->external_id) {
            const struct span *innermost = open->pdata[open->len - 1];

            if (innermost->thread == call->thread && innermost->end_ns >= call->start_ns)
                call->external_id = innermost->id;
            else
                g_ptr_array_set_size(open, (int)open->len - 1);
        }
    }
}

/* Point each operator that runs inside a whole one at it. This uses up their end times. */
static void mark_parts(struct ks_timeline *timeline)
{
    const struct span *whole = NULL;

    g_array_sort(timeline->operators, outer_first);
    for (size_t i = 0; i < timeline->operators->len; i++) {
        struct span *span = &g_array_index(timeline->operators, struct span, i);
        struct subject *subject = timeline->subjects->pdata[span->subject];

        if (whole && whole->thread == span->thread && span->start_ns < whole->end_ns &&
            span->end_ns <= whole->end_ns) {
            span->is_part = true;
            span->external_id = whole->id;
        } else if (subject->may_be_whole && ks_operation_has_shape(study(timeline, subject))) {
            whole = span;
        }
    }
}

static struct span *find_span(GArray *spans, int64_t id)
{
    if (!id || !spans->len)
        return NULL;
    return bsearch(&(struct span){id}, spans->data, spans->len, sizeof(struct span), by_id);
}

static struct span *find_operator(struct ks_timeline *timeline, const struct kernel *kernel)
{
    const struct span *call = find_span(timeline->calls, kernel->correlation);

    /* An operator that replays a graph says nothing of the kernels in it. */
    if (call && call->external_id == GRAPH_LAUNCH)
        return NULL;

    struct span *span =
        find_span(timeline->operators,
                  kernel->external_id || !call ? kernel->external_id : call->external_id);
    return span && span->is_part ? find_span(timeline->operators, span->external_id) : span;
}

static void place_kernel(struct ks_timeline *timeline, const struct kernel *kernel)
{
    struct span *span = find_operator(timeline, kernel);
    struct subject *owner = span ? timeline->subjects->pdata[span->subject] : NULL;
    const char *class = study(timeline, kernel->subject)->class;
    /* An operator of no known class may be a wrapper around any mix of kernels. */
    bool stands_alone = !owner || (class && !study(timeline, owner)->class);
    struct ks_hotspot *hotspot = hotspot_of(timeline, stands_alone ? kernel->subject : owner);

    timeline->profile->linked_launches += span != NULL;
    hotspot->calls += stands_alone || !span->is_counted;
    if (!stands_alone)
        span->is_counted = true;
    ks_tally_add(hotspot, (struct ks_kernel_time){kernel->subject->name, kernel->duration_ns, 1});
}

void ks_timeline_finish(struct ks_timeline *timeline)
{
    const struct kernel *kernels = (void *)timeline->kernels->data;
    size_t identified = 0;

    while (identified < timeline->kernels->len && kernels[identified].external_id)
        identified++;
    if (identified < timeline->kernels->len)
        enclose_calls(timeline);
    if (timeline->may_have_wholes)
        mark_parts(timeline);
    g_array_sort(timeline->operators, by_id);
    g_array_sort(timeline->calls, by_id);
    for (size_t i = 0; i < timeline->kernels->len; i++)
        place_kernel(timeline, &kernels[i]);
}
