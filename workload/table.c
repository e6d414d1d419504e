#include "workload/table.h"

#include <csv.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "workload/lines.h"

#define EXACT_IN_DOUBLE 0x1p53

struct ks_table {
    char *path;
    struct ks_lines *lines;
    struct csv_parser parser;
    GPtrArray *header, *cells;
    long line;
    bool has_row_ended, is_headless;
};

void ks_table_error(const struct ks_table *table, struct ks_error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *cause = g_strdup_vprintf(format, args);
    va_end(args);
    ks_error_set(err, EINVAL, "%s:%ld: %s", table->path, table->line, cause);
}

static void take_cell(void *text, size_t size, void *context)
{
    struct ks_table *table = context;

    g_ptr_array_add(table->cells, g_strstrip(g_strndup(size ? text : "", size)));
}

static void end_row(int terminator, void *context)
{
    ((struct ks_table *)context)->has_row_ended = true;
}

static void start_row(struct ks_table *table)
{
    g_ptr_array_set_size(table->cells, 0);
    table->has_row_ended = false;
    table->line = ks_lines_number(table->lines);
}

static void parse_line(struct ks_table *table, const char *line)
{
    csv_parse(&table->parser, line, strlen(line), take_cell, end_row, table);
    csv_parse(&table->parser, "\n", 1, take_cell, end_row, table);
}

static bool try_header(struct ks_table *table, const char *line, ks_table_test *is_header,
                       void *context)
{
    for (const char *separator = ",;\t|"; *separator; separator++) {
        csv_set_delim(&table->parser, *separator);
        start_row(table);
        parse_line(table, line);
        csv_fini(&table->parser, NULL, NULL, NULL);
        g_ptr_array_set_size(table->header, 0);
        for (guint i = 0; i < table->cells->len; i++)
            g_ptr_array_add(table->header, g_strdup(table->cells->pdata[i]));
        if (is_header(table, context))
            return true;
    }
    return false;
}

struct ks_table *ks_table_open(const char *path, ks_table_test *is_header, void *context,
                               const char *wanted, struct ks_error *err)
{
    g_autoptr(ks_table) table = g_new(struct ks_table, 1);
    const char *line;
    int status = 0;

    *table = (struct ks_table){.path = g_strdup(path),
                               .lines = ks_lines_open(path, err),
                               .header = g_ptr_array_new_with_free_func(g_free),
                               .cells = g_ptr_array_new_with_free_func(g_free)};
    csv_init(&table->parser, CSV_REPALL_NL);
    if (!table->lines)
        return NULL;
    while (ks_lines_number(table->lines) <= KS_TABLE_MAX_TITLE_LINES &&
           (status = ks_lines_next(table->lines, &line, err)) > 0)
        if (try_header(table, line, is_header, context))
            return g_steal_pointer(&table);
    if (status >= 0)
        ks_error_set(err, EINVAL, "%s: found no %s", path, wanted);
    return NULL;
}

void ks_table_close(struct ks_table *table)
{
    if (!table)
        return;
    csv_free(&table->parser);
    g_ptr_array_unref(table->header);
    g_ptr_array_unref(table->cells);
    ks_lines_close(table->lines);
    g_free(table->path);
    g_free(table);
}

bool ks_table_is_same_name(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " _-");
        b += strspn(b, " _-");
        if (!*a || g_ascii_tolower(*a) != g_ascii_tolower(*b))
            return *a == *b;
    }
}

static int find_column(const struct ks_table *table, const char *name, int first)
{
    for (int i = first; i < (int)table->header->len; i++)
        if (ks_table_is_same_name(table->header->pdata[i], name))
            return i;
    return -1;
}

int ks_table_column(const struct ks_table *table, const char *name)
{
    return find_column(table, name, 0);
}

bool ks_table_is_ambiguous(const struct ks_table *table, const char *name)
{
    return find_column(table, name, ks_table_column(table, name) + 1) >= 0;
}

void ks_table_set_headless(struct ks_table *table)
{
    table->is_headless = true;
}

bool ks_table_is_sum(const struct ks_table *table, int column)
{
    static const char *const labels[] = {"Total", "Totals", "Grand total", "Subtotal"};

    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        if (g_ascii_strcasecmp(ks_table_cell(table, column), labels[i]) == 0)
            return true;
    return false;
}

static bool holds_data(const struct ks_table *table)
{
    bool is_blank = true, is_header = table->cells->len == table->header->len;

    for (int i = 0; i < ks_table_width(table) && (is_blank || is_header); i++) {
        is_blank &= !*ks_table_cell(table, i);
        is_header = is_header && strcmp(ks_table_cell(table, i), table->header->pdata[i]) == 0;
    }
    return !is_blank && !(is_header && !table->is_headless);
}

/* A spreadsheet's #REF!, #N/A or #### stands for a value, so its row must not vanish. */
static bool is_comment(const char *line)
{
    return *line == '#' &&
           !g_regex_match_simple("^#([A-Z/0]+[!?]|N/A|##+[,;\t|])", line, G_REGEX_RAW, 0);
}

int ks_table_next(struct ks_table *table, struct ks_error *err)
{
    size_t size = 0; /* of a row that goes on over several lines */
    const char *line;
    int status;

    while ((status = ks_lines_next(table->lines, &line, err)) > 0) {
        if (!size && is_comment(line))
            continue;
        if (!size)
            start_row(table);
        parse_line(table, line);
        size = table->has_row_ended ? 0 : size + strlen(line) + 1;
        if (size > KS_TABLE_MAX_ROW_BYTES)
            break;
        if (!size && holds_data(table))
            return 1;
    }
    return size && status >= 0 ? ks_table_fail(table, err, "a quote is not closed") : status;
}

int ks_table_width(const struct ks_table *table)
{
    return (int)table->cells->len;
}

const char *ks_table_cell(const struct ks_table *table, int column)
{
    return column >= 0 && column < ks_table_width(table) ? table->cells->pdata[column] : "";
}

long ks_table_last_line(const struct ks_table *table)
{
    return ks_lines_number(table->lines);
}

char ks_table_separator(const struct ks_table *table)
{
    return (char)table->parser.delim_char;
}

/* The text as C would read it. `comma_groups` settles 1,234, which is NULL if it is false. */
static char *plain_number(const char *text, bool comma_groups)
{
    static const char grouped[] =
        "^[-+]?[1-9]\\d{0,2}([,.' \\x{a0}\\x{202f}\\x{2019}])\\d{3}(\\1\\d{3})*(?!\\1)([.,]\\d+)?$";
    static GRegex *pattern;
    g_autoptr(GMatchInfo) match = NULL;

    if (g_once_init_enter(&pattern))
        g_once_init_leave(&pattern, g_regex_new(grouped, 0, 0, NULL));
    if (!g_utf8_validate(text, -1, NULL) || !g_regex_match(pattern, text, 0, &match))
        return g_strdelimit(g_strdup(text), ",", '.');
    g_autofree char *mark = g_match_info_fetch(match, 1);
    bool is_only_mark = g_match_info_get_match_count(match) == 2;

    if (is_only_mark && *mark == '.')
        return g_strdup(text);
    if (is_only_mark && *mark == ',' && !comma_groups)
        return NULL;
    g_auto(GStrv) groups = g_strsplit(text, mark, -1);
    return g_strdelimit(g_strjoinv("", groups), ",", '.');
}

static bool parse_real(const char *text, double *real)
{
    char *end;

    *real = g_ascii_strtod(text, &end);
    return end != text && !*end && isfinite(*real);
}

static const char *column_name(const struct ks_table *table, int column)
{
    return column >= 0 && column < (int)table->header->len ? table->header->pdata[column]
                                                           : "a cell";
}

int ks_table_integer(const struct ks_table *table, int column, int64_t least, int64_t *integer,
                     struct ks_error *err)
{
    const char *text = ks_table_cell(table, column);
    double real;

    if (g_ascii_string_to_signed(text, 10, least, INT64_MAX, integer, NULL))
        return 0;
    g_autofree char *plain = plain_number(text, true);
    const char *point = strchr(text, '.');

    if (g_ascii_string_to_signed(plain, 10, least, INT64_MAX, integer, NULL))
        return 0;
    /* 16.000 is 16 to some and 16000 to others. */
    if (point && point - text <= 3 && strcmp(point, ".000") == 0)
        return ks_table_fail(table, err, "%s is '%s', which has two readings; write digits only",
                             column_name(table, column), text);
    if (!parse_real(plain, &real) || real != floor(real) || real < (double)least ||
        fabs(real) > EXACT_IN_DOUBLE)
        return ks_table_fail(table, err,
                             "%s must be a whole number of at least %" PRId64 ", not '%.60s'",
                             column_name(table, column), least, text);
    *integer = (int64_t)real;
    return 0;
}

int ks_table_real(const struct ks_table *table, int column, double *real, struct ks_error *err)
{
    const char *text = ks_table_cell(table, column);

    if (parse_real(text, real))
        return 0;
    g_autofree char *plain = plain_number(text, ks_table_separator(table) == ',');

    if (!plain)
        return ks_table_fail(table, err, "%s is '%s', which has two readings; use a decimal point",
                             column_name(table, column), text);
    if (!parse_real(plain, real))
        return ks_table_fail(table, err, "%s must be a number, not '%.60s'",
                             column_name(table, column), text);
    return 0;
}
