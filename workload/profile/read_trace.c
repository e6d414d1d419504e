/* Kineto's Chrome trace. A tree of it takes ten times the file's size, so it is streamed. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <yajl/yajl_parse.h>

#include "workload/profile/readers.h"
#include "workload/profile/tally.h"
#include "workload/profile/timeline.h"

#define MAX_TEXT_BYTES 65536
/* Between two keys. yajl holds a whole string, and scans it again with each piece. */
#define MAX_STRETCH_BYTES (8 << 20)
#define NO_TIME INT64_MIN
#define MAX_TIME_US 4e15 /* so that a start and a duration add up within 64 bits of ns */

/* Those up to TEXT_COUNT are kept as text, and those up to LIST_COUNT as JSON. */
enum field {
    DIMS,
    TYPES,
    STRIDES,
    SCALARS,
    LIST_COUNT,
    NAME = LIST_COUNT,
    CATEGORY,
    PHASE,
    TEXT_COUNT,
    START = TEXT_COUNT,
    DURATION,
    THREAD,
    PROCESS,
    ARGS,
    EXTERNAL_ID,
    CORRELATION,
    EVENTS,
    DEVICES,
    DEVICE_NAME,
    DEVICE_MEMORY,
    IGNORED
};

struct key {
    const char *text;
    size_t length;
    enum field field;
};

#define KEY(text, field)             \
    {                                \
        text, sizeof text - 1, field \
    }

static const struct key top_keys[] = {
    KEY("traceEvents", EVENTS), KEY("deviceProperties", DEVICES), {0}};
static const struct key device_keys[] = {
    KEY("name", DEVICE_NAME), KEY("totalGlobalMem", DEVICE_MEMORY), {0}};
static const struct key event_keys[] = {
    KEY("ph", PHASE),     KEY("cat", CATEGORY), KEY("name", NAME),
    KEY("pid", PROCESS),  KEY("tid", THREAD),   KEY("ts", START),
    KEY("dur", DURATION), KEY("args", ARGS),    {0}};
static const struct key argument_keys[] = {KEY("External id", EXTERNAL_ID),
                                           KEY("external id", EXTERNAL_ID),
                                           KEY("correlation", CORRELATION),
                                           KEY("Input Dims", DIMS),
                                           KEY("Input dims", DIMS),
                                           KEY("Input type", TYPES),
                                           KEY("Input Strides", STRIDES),
                                           KEY("Concrete Inputs", SCALARS),
                                           {0}};

/* The next byte is inside `depth` lists and maps. */
struct reader {
    struct ks_profile *profile;
    struct ks_timeline *timeline;
    int64_t depth;
    size_t stretch_bytes; /* of the pieces since the last key */
    int64_t event_depth;  /* of an event's keys */
    enum field section;   /* EVENTS, DEVICES or IGNORED */
    enum field field;     /* of the last key */
    bool has_events, is_in_args;
    int64_t event_count, step_count;
    struct ks_event event;
    GString *texts[TEXT_COUNT];
    struct ks_error cause; /* of a refusal by a callback */
};

static enum field find_key(const struct key *keys, const unsigned char *text, size_t length)
{
    for (; keys->text; keys++)
        if (keys->length == length && *keys->text == (char)*text &&
            memcmp(keys->text, text, length) == 0)
            return keys->field;
    return IGNORED;
}

/* Digits with a sign and a point, times 10^places and rounded, or NO_TIME if too large. A double
 * would lose the nanoseconds of a timestamp. */
static int64_t parse_decimal(const char *text, size_t length, int places)
{
    const char *c = text + (*text == '-'), *end = text + length;
    int64_t value = 0;

    for (; c < end && g_ascii_isdigit(*c) && value < (int64_t)MAX_TIME_US; c++)
        value = value * 10 + (*c - '0');
    if (value >= (int64_t)MAX_TIME_US)
        return NO_TIME;
    c += c < end && *c == '.';
    for (int i = 0; i < places; i++)
        value = value * 10 + (c < end && g_ascii_isdigit(*c) ? *c++ - '0' : 0);
    if (c == end)
        return *text == '-' ? -value : value;

    g_autofree char *copy = g_strndup(text, length);
    char *rest;
    double real = g_ascii_strtod(copy, &rest);
    return !*rest && fabs(real) < MAX_TIME_US ? llround(real * pow(10, places)) : NO_TIME;
}

static int64_t parse_id(const char *text, size_t length)
{
    int64_t id = parse_decimal(text, length, 0);

    return MAX(id, 0);
}

/* The text of the list that is being copied, ready for another item; or NULL. */
static GString *next_item(struct reader *reader)
{
    if (reader->field >= LIST_COUNT || reader->texts[reader->field]->len > MAX_TEXT_BYTES)
        return NULL;

    GString *list = reader->texts[reader->field];
    if (list->len && list->str[list->len - 1] != '[')
        g_string_append_c(g_string_append_c(list, ','), ' ');
    return list;
}

static int on_scalar(void *context, const char *text, size_t length)
{
    struct reader *reader = context;
    struct ks_event *event = &reader->event;
    GString *list = next_item(reader);

    if (list) {
        g_string_append_len(list, text, (gssize)length);
    } else if (reader->field >= LIST_COUNT && reader->field < TEXT_COUNT) {
        g_string_append_len(reader->texts[reader->field], text, MIN(length, MAX_TEXT_BYTES));
    } else if (!length) {
        return 1;
    } else if (reader->field == START || reader->field == DURATION) {
        *(reader->field == START ? &event->start_ns : &event->duration_ns) =
            parse_decimal(text, length, 3);
    } else if (reader->field == EXTERNAL_ID || reader->field == CORRELATION) {
        *(reader->field == EXTERNAL_ID ? &event->external_id : &event->correlation) =
            parse_id(text, length);
    } else if (reader->field == THREAD || reader->field == PROCESS) {
        uint32_t hash = reader->field;

        for (size_t i = 0; i < length; i++)
            hash = (hash ^ (unsigned char)text[i]) * 16777619U;
        event->thread += hash;
    } else if (reader->field == DEVICE_NAME && !*reader->profile->gpu_name) {
        g_autofree char *name = g_strndup(text, length);

        reader->profile->gpu_name = ks_tally_text(reader->profile, name);
    } else if (reader->field == DEVICE_MEMORY && !reader->profile->memory_bytes) {
        reader->profile->memory_bytes = parse_id(text, length);
    }
    return 1;
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    GString *list = next_item(context);

    if (!list)
        return on_scalar(context, (const char *)text, length);
    g_string_append_c(list, '"');
    for (size_t i = 0; i < length; i++)
        g_string_append_c(list, g_ascii_isprint(text[i]) && text[i] != '"' && text[i] != '\\'
                                    ? (char)text[i]
                                    : '?');
    g_string_append_c(list, '"');
    return 1;
}

static int on_null(void *context)
{
    GString *list = next_item(context);

    if (list)
        g_string_append(list, "[]");
    return 1;
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    struct reader *reader = context;

    reader->field = IGNORED;
    reader->stretch_bytes = 0;
    if (reader->section == EVENTS && reader->depth == reader->event_depth) {
        reader->field = find_key(event_keys, text, length);
        reader->is_in_args = reader->field == ARGS;
    } else if (reader->is_in_args && reader->depth == reader->event_depth + 1) {
        reader->field = find_key(argument_keys, text, length);
    } else if (reader->depth == 1) {
        reader->section = find_key(top_keys, text, length);
        reader->has_events |= reader->section == EVENTS;
    } else if (reader->section == DEVICES && reader->depth == 3) {
        reader->field = find_key(device_keys, text, length);
    }
    return 1;
}

static bool is_too_deep(struct reader *reader)
{
    if (reader->depth <= KS_DOC_MAX_DEPTH)
        return false;
    ks_error_set(&reader->cause, EINVAL, "it nests deeper than %d levels", KS_DOC_MAX_DEPTH);
    return true;
}

static int on_list_start(void *context)
{
    struct reader *reader = context;
    GString *list = next_item(reader);

    if (list)
        g_string_append_c(list, '[');
    if (reader->depth++ == 0) { /* the format's other form: the events with nothing around them */
        reader->section = EVENTS;
        reader->has_events = true;
        reader->event_depth = 2;
    }
    return !is_too_deep(reader);
}

static int on_list_end(void *context)
{
    struct reader *reader = context;

    if (reader->field < LIST_COUNT)
        g_string_append_c(reader->texts[reader->field], ']');
    reader->depth--;
    return 1;
}

static int on_map_start(void *context)
{
    struct reader *reader = context;

    reader->field = IGNORED;
    if (++reader->depth == reader->event_depth && reader->section == EVENTS) {
        reader->event = (struct ks_event){.duration_ns = NO_TIME};
        for (size_t i = 0; i < TEXT_COUNT; i++)
            g_string_truncate(reader->texts[i], 0);
    }
    return !is_too_deep(reader);
}

static const char *list_text(const struct reader *reader, enum field field)
{
    return reader->texts[field]->len > MAX_TEXT_BYTES ? "" : reader->texts[field]->str;
}

enum category { OPERATOR, CALL, KERNEL, TRANSFER, ANNOTATION, CONTEXT };

static enum category find_category(const GString *name)
{
    static const struct {
        const char *name;
        enum category category;
    } categories[] = {{"cpu_op", OPERATOR},
                      {"cuda_runtime", CALL},
                      {"kernel", KERNEL},
                      {"cuda_driver", CALL},
                      {"gpu_memcpy", TRANSFER},
                      {"gpu_memset", TRANSFER},
                      {"operator", OPERATOR},
                      {"runtime", CALL},
                      {"memcpy", TRANSFER},
                      {"memset", TRANSFER},
                      {"user_annotation", ANNOTATION}};

    for (size_t i = 0; i < G_N_ELEMENTS(categories); i++)
        if (g_ascii_strcasecmp(categories[i].name, name->str) == 0)
            return categories[i].category;
    return CONTEXT;
}

static int end_event(struct reader *reader)
{
    struct ks_event *event = &reader->event;
    bool has_times = event->duration_ns >= 0 && event->start_ns != NO_TIME;

    reader->event_count++;
    if (strcmp(reader->texts[PHASE]->str, "X") != 0)
        return 0;
    event->name = reader->texts[NAME]->str;
    event->arguments =
        (struct ks_op_arguments){list_text(reader, DIMS), list_text(reader, TYPES),
                                 list_text(reader, STRIDES), list_text(reader, SCALARS)};

    enum category category = find_category(reader->texts[CATEGORY]);
    if (category == KERNEL || category == TRANSFER) {
        if (event->duration_ns < 0 || event->duration_ns > KS_TALLY_MAX)
            return ks_fail(&reader->cause, EINVAL,
                           "the 'dur' of '%.200s' is absent, negative or over 10^13 us",
                           event->name);
        return category == KERNEL
                   ? ks_timeline_add_kernel(reader->timeline, event, &reader->cause)
                   : ks_timeline_add_transfer(reader->timeline, event, &reader->cause);
    }
    if (category != CONTEXT && g_str_has_prefix(event->name, "ProfilerStep#"))
        reader->step_count++;
    else if (category == OPERATOR && has_times)
        ks_timeline_add_operator(reader->timeline, event);
    else if (category == CALL && has_times)
        ks_timeline_add_call(reader->timeline, event);
    return 0;
}

static int on_map_end(void *context)
{
    struct reader *reader = context;

    reader->field = IGNORED;
    if (reader->depth-- != reader->event_depth || reader->section != EVENTS)
        return 1;
    reader->is_in_args = false;
    return end_event(reader) == 0;
}

static int refuse(const struct reader *reader, yajl_handle parser, const struct ks_stream *stream,
                  struct ks_error *err)
{
    size_t position = MIN(yajl_get_bytes_consumed(parser), stream->size);
    unsigned char *message = yajl_get_error(parser, false, NULL, 0);

    ks_error_set(err, EINVAL, "%s:%" PRId64 ": at byte %" PRId64 ": %s", stream->path,
                 ks_stream_line(stream, position), stream->offset + (int64_t)position,
                 reader->cause.code ? reader->cause.text : g_strchomp((char *)message));
    yajl_free_error(parser, message);
    return -1;
}

static int parse(struct reader *reader, yajl_handle parser, struct ks_stream *stream,
                 struct ks_error *err)
{
    while (stream->size) {
        if (yajl_parse(parser, (unsigned char *)stream->piece, stream->size) != yajl_status_ok)
            return refuse(reader, parser, stream, err);
        if ((reader->stretch_bytes += stream->size) > MAX_STRETCH_BYTES)
            return ks_fail(err, EINVAL,
                           "%s:%" PRId64 ": a value is longer than the limit of %d MiB",
                           stream->path, stream->line, MAX_STRETCH_BYTES >> 20);
        if (ks_stream_next(stream, err) < 0)
            return -1;
    }
    if (yajl_complete_parse(parser) != yajl_status_ok)
        return ks_fail(err, EINVAL,
                       "%s:%" PRId64 ": the file is truncated: its JSON stops after %" PRId64
                       " bytes and %" PRId64 " events",
                       stream->path, stream->line, stream->offset, reader->event_count);
    return reader->has_events;
}

int ks_read_trace(struct ks_profile *profile, struct ks_stream *stream, struct ks_error *err)
{
    static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                             .yajl_number = on_scalar,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_map_start,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_map_end,
                                             .yajl_start_array = on_list_start,
                                             .yajl_end_array = on_list_end};
    g_autoptr(ks_timeline) timeline = ks_timeline_create(profile);
    struct reader reader = {profile, timeline, .event_depth = 3, .section = IGNORED,
                            .field = IGNORED};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &reader);

    yajl_config(parser, yajl_dont_validate_strings, 1);
    for (size_t i = 0; i < TEXT_COUNT; i++)
        reader.texts[i] = g_string_new(NULL);

    int found = parse(&reader, parser, stream, err);
    yajl_free(parser);
    for (size_t i = 0; i < TEXT_COUNT; i++)
        g_string_free(reader.texts[i], TRUE);
    if (found <= 0)
        return found;
    ks_timeline_finish(timeline);
    profile->iterations = MAX(reader.step_count, 1);
    if (profile->linked_launches < profile->launches)
        ks_tally_note(profile,
                      "%" PRId64 " of %" PRId64 " launches have no operator, and so no shape: they "
                      "ran in a graph, or outside the CPU activity that was recorded",
                      profile->launches - profile->linked_launches, profile->launches);
    return 1;
}
