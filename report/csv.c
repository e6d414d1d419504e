/* One RFC 4180 table for the whole campaign, a result to a record. */
#include "report/fields.h"
#include "report/format.h"

/* The columns whose names come from the user's families. */
enum group { OPTIONS, SHAPE, PARAMETERS, GROUP_COUNT };

struct columns {
    GPtrArray *names[GROUP_COUNT]; /* in the order first seen */
};

static void *create_columns(void)
{
    struct columns *columns = g_new(struct columns, 1);

    for (int group = 0; group < GROUP_COUNT; group++)
        columns->names[group] = g_ptr_array_new_with_free_func(g_free);
    return columns;
}

static void destroy_columns(void *state)
{
    struct columns *columns = state;

    for (int group = 0; group < GROUP_COUNT; group++)
        g_ptr_array_unref(columns->names[group]);
    g_free(columns);
}

/* The place of `name` among `names`, where it is added if it is new. */
static guint place_of(GPtrArray *names, const char *name)
{
    guint place;

    if (g_ptr_array_find_with_equal_func(names, name, g_str_equal, &place))
        return place;
    g_ptr_array_add(names, g_strdup(name));
    return names->len - 1;
}

static void survey(struct ks_report *report, const ks_subject *subject)
{
    struct columns *columns = report->state;

    for (size_t i = 0; i < subject->family_facts->option_count; i++)
        place_of(columns->names[OPTIONS], subject->family_facts->options[i].name);
    for (size_t i = 0; i < subject->problem_facts->dim_count; i++)
        place_of(columns->names[SHAPE], subject->problem_facts->dims[i].name);
    for (size_t i = 0; i < subject->parameter_count; i++)
        place_of(columns->names[PARAMETERS], subject->parameters[i].name);
}

/* Each append_* ends its cells with a comma, and write_record takes the last one off. */

static void append_text(GString *record, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    bool is_quoted = strpbrk(valid, ",\"\r\n") != NULL;

    if (is_quoted)
        g_string_append_c(record, '"');
    /* A spreadsheet would run it as a formula. */
    if (*valid && strchr("=+-@\t\r\n", *valid))
        g_string_append_c(record, '\'');
    for (const char *at = valid; *at; at++) {
        if (*at == '"')
            g_string_append_c(record, '"');
        g_string_append_c(record, *at);
    }
    g_string_append(record, is_quoted ? "\"," : ",");
}

static void append_value(GString *record, struct ks_value value)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];

    if (value.kind == KS_VALUE_STRING || value.kind == KS_VALUE_LIST) {
        g_autofree char *text = ks_value_text(value);

        append_text(record, text);
        return;
    }
    if (value.kind != KS_VALUE_FLOAT)
        ks_value_append(record, value);
    else if (isfinite(value.real))
        g_string_append(record, g_ascii_formatd(number, sizeof number, "%.15g", value.real));
    g_string_append_c(record, ',');
}

static void append_fields(GString *record, struct ks_fields fields)
{
    for (const struct ks_setting *field = fields.at; field->name; field++)
        append_value(record, field->value);
}

/* A cell for each of `names`, empty where `settings` has none of that name. */
static void append_group(GString *record, const GPtrArray *names, const struct ks_setting *settings,
                         size_t count)
{
    for (guint column = 0; column < names->len; column++) {
        size_t i = 0;

        while (i < count && !g_str_equal(settings[i].name, names->pdata[column]))
            i++;
        append_value(record, i < count ? settings[i].value : KS_NO_VALUE);
    }
}

static void write_record(FILE *out, const GString *record)
{
    (void)fwrite(record->str, 1, record->len - 1, out);
    (void)fputs("\r\n", out);
}

static void begin(struct ks_report *report)
{
    static const char *const prefixes[GROUP_COUNT] = {"option.", "shape.", "parameter."};
    const struct columns *columns = report->state;
    const struct ks_fields fixed[] = {ks_ranking_fields(NULL), ks_result_fields(NULL)};
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) record = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        for (const struct ks_setting *field = fixed[i].at; field->name; field++)
            place_of(titles, field->name);
    for (int group = 0; group < GROUP_COUNT; group++) {
        for (guint i = 0; i < columns->names[group]->len; i++) {
            g_autoptr(GString) title = g_string_new(columns->names[group]->pdata[i]);
            guint place = titles->len;

            while (place_of(titles, title->str) != place)
                g_string_prepend(title, prefixes[group]);
        }
    }
    for (guint i = 0; i < titles->len; i++)
        append_text(record, titles->pdata[i]);
    write_record(report->out, record);
}

static int write_ranking(struct ks_report *report, const struct ks_ranked *ranked,
                         struct ks_error *err)
{
    const struct columns *columns = report->state;
    const ks_subject *subject = ranked->subject;
    g_autoptr(GString) record = g_string_new(NULL);
    g_autoptr(GString) problem = g_string_new(NULL);
    struct ks_setting parameters[KS_MAX_PARAMETERS];

    append_fields(record, ks_ranking_fields(ranked));
    append_group(problem, columns->names[OPTIONS], subject->family_facts->options,
                 subject->family_facts->option_count);
    append_group(problem, columns->names[SHAPE], subject->problem_facts->dims,
                 subject->problem_facts->dim_count);
    size_t shared_length = record->len;

    for (size_t row = 0; row < ranked->row_count; row++) {
        g_auto(ks_result_facts) facts = {0};

        if (ks_result_facts_gather(&facts, report->store, ranked, ranked->rows[row], err) < 0)
            return -1;
        for (size_t i = 0; i < subject->parameter_count; i++)
            parameters[i] = (struct ks_setting){subject->parameters[i].name, facts.parameters[i]};
        g_string_truncate(record, shared_length);
        append_fields(record, ks_result_fields(&facts));
        g_string_append(record, problem->str);
        append_group(record, columns->names[PARAMETERS], parameters, subject->parameter_count);
        write_record(report->out, record);
    }
    return 0;
}

const struct ks_report_format ks_report_csv = {.name = "csv",
                                               .create_state = create_columns,
                                               .survey = survey,
                                               .begin = begin,
                                               .ranking = write_ranking,
                                               .destroy_state = destroy_columns};
