#include "report/table.h"

#include <inttypes.h>
#include <math.h>

#include "util/terminal.h"

#define PAGE_COLUMNS 120
#define TIME_DIGITS 4
#define RATE_DIGITS 3
#define KIB 1024.0

/* What a row's cells are made from. */
struct entry {
    const struct ks_ranked_row *row;
    struct ks_rates rates;
    struct ks_value parameters[KS_MAX_PARAMETERS];
};

struct column {
    const char *title;
    /* Appends nothing where the row has no such value. */
    void (*append)(GString *cell, const struct column *column, const struct entry *entry);
    /* For a column of numbers: NAN where there is none. */
    double (*number)(const struct entry *entry);
    double scale;
    int digits; /* significant ones in its smallest number; 0 to keep `decimals` as given */
    int decimals;
    size_t parameter;

    int width; /* 0 if no row has a value */
};

struct table {
    const struct ks_ranked *ranked;
    size_t row_count;
    GArray *columns;
    GString *constants; /* " name=value" for each swept parameter that all rows share */
    bool has_ties, has_flags, has_overtaken;
    int gap;
};

static double time_of(const struct entry *entry)
{
    return ks_ranked_time_us(entry->row);
}

static double tflops_of(const struct entry *entry)
{
    return entry->rates.tflops;
}

static double gbps_of(const struct entry *entry)
{
    return entry->rates.gbps;
}

static double share_of(const struct entry *entry)
{
    return entry->rates.peak_share;
}

static double resource(int64_t amount)
{
    return amount < 0 ? NAN : (double)amount;
}

static double registers_of(const struct entry *entry)
{
    return resource(entry->row->result.outcome.resources.registers);
}

static double shared_of(const struct entry *entry)
{
    return resource(entry->row->result.outcome.resources.shared_bytes);
}

static double spills_of(const struct entry *entry)
{
    return resource(entry->row->result.outcome.resources.spill_bytes);
}

static void append_scaled(GString *cell, const struct column *column, double number)
{
    if (isfinite(number))
        g_string_append_printf(cell, "%.*f", column->decimals, number * column->scale);
}

static void append_number(GString *cell, const struct column *column, const struct entry *entry)
{
    append_scaled(cell, column, column->number(entry));
}

static void append_interval(GString *cell, const struct column *column, const struct entry *entry)
{
    append_scaled(cell, column, entry->row->result.outcome.timing.low_us);
    g_string_append_c(cell, '-');
    append_scaled(cell, column, entry->row->result.outcome.timing.high_us);
}

static void append_rank(GString *cell, const struct column *column, const struct entry *entry)
{
    g_string_append_printf(cell, "%s%s%" PRId64, entry->rates.flagged ? "!" : "",
                           entry->row->tied ? "=" : "", entry->row->tie_rank);
}

static void append_parameter(GString *cell, const struct column *column, const struct entry *entry)
{
    ks_value_append(cell, entry->parameters[column->parameter]);
}

static struct column *column_at(const struct table *table, guint position)
{
    return &g_array_index(table->columns, struct column, position);
}

static void load_entry(const struct table *table, size_t position, struct entry *entry)
{
    entry->row = table->ranked->rows[position];
    entry->rates = ks_ranked_rates(table->ranked, entry->row);
    ks_space_values(table->ranked->subject->space, entry->row->result.outcome.instance,
                    entry->parameters);
}

/* A parameter's position in its list is a digit of the instance's index; see space.h. */
static bool parameter_varies(const struct table *table, size_t parameter)
{
    const ks_subject *subject = table->ranked->subject;
    struct ks_ranked_row *const *rows = table->ranked->rows;
    int64_t stride = 1, count = subject->parameters[parameter].count;

    for (size_t i = parameter + 1; i < subject->parameter_count; i++)
        stride *= subject->parameters[i].count;
    for (size_t i = 1; i < table->row_count; i++)
        if (rows[i]->result.outcome.instance / stride % count !=
            rows[0]->result.outcome.instance / stride % count)
            return true;
    return false;
}

static void add_parameter_columns(struct table *table, const struct entry *first)
{
    const ks_subject *subject = table->ranked->subject;

    for (size_t i = 0; i < subject->parameter_count; i++) {
        struct column column = {subject->parameters[i].name, append_parameter, .parameter = i};

        if (parameter_varies(table, i)) {
            g_array_append_val(table->columns, column);
        } else if (subject->parameters[i].count > 1) {
            g_string_append_printf(table->constants, " %s=", column.title);
            append_parameter(table->constants, &column, first);
        }
    }
}

static void add_columns(struct table *table)
{
    static const char *const time_titles[] = {"time us", "time ms", "time s"};
    struct entry first;

    load_entry(table, 0, &first);
    int unit = (time_of(&first) >= 1e3) + (time_of(&first) >= 1e6);
    double time_scale = pow(1e-3, unit);
    struct column rank = {"rank", append_rank};
    const struct column figures[] = {
        {time_titles[unit], append_number, time_of, time_scale, TIME_DIGITS},
        {"interval", append_interval, time_of, time_scale, TIME_DIGITS},
        {"TFLOP/s", append_number, tflops_of, 1, RATE_DIGITS},
        {"GB/s", append_number, gbps_of, 1, RATE_DIGITS},
        {"% peak", append_number, share_of, 100, .decimals = 1},
        {"regs", append_number, registers_of, 1},
        {"LDS KiB", append_number, shared_of, 1 / KIB, .decimals = 1},
        {"spill B", append_number, spills_of, 1},
    };

    g_array_append_val(table->columns, rank);
    add_parameter_columns(table, &first);
    g_array_append_vals(table->columns, figures, G_N_ELEMENTS(figures));
}

/* Find the marks in use, and decimals that give each column's smallest number its digits. */
static void survey_rows(struct table *table)
{
    double winner_us = ks_ranked_time_us(table->ranked->winner);
    struct entry entry;

    for (size_t row = 0; row < table->row_count; row++) {
        load_entry(table, row, &entry);
        table->has_ties |= entry.row->tied;
        table->has_flags |= entry.rates.flagged;
        table->has_overtaken |= time_of(&entry) < winner_us;
        for (guint i = 0; i < table->columns->len; i++) {
            struct column *column = column_at(table, i);
            double number = column->digits ? column->number(&entry) * column->scale : 0;

            if (number > 0 && isfinite(number)) {
                int decimals = column->digits - 1 - (int)floor(log10(number));

                column->decimals = CLAMP(decimals, column->decimals, 12);
            }
        }
    }
}

/* Put a cell's safe text in `shown`, and return its width. With no entry it is the title. */
static int show_cell(GString *shown, const struct column *column, const struct entry *entry)
{
    g_autoptr(GString) cell = g_string_new(entry ? "" : column->title);

    if (entry)
        column->append(cell, column, entry);
    g_string_truncate(shown, 0);
    return ks_terminal_append(shown, cell->str);
}

/* Also drops the columns that no row has a value in. */
static void fit_widths(struct table *table)
{
    g_autoptr(GString) shown = g_string_new(NULL);
    struct entry entry;
    int total = 0;

    for (size_t row = 0; row < table->row_count; row++) {
        load_entry(table, row, &entry);
        for (guint i = 0; i < table->columns->len; i++) {
            struct column *column = column_at(table, i);
            int width = show_cell(shown, column, &entry);

            column->width = MAX(column->width, width);
        }
    }
    for (guint i = table->columns->len; i-- > 0;) {
        struct column *column = column_at(table, i);
        int title_width = show_cell(shown, column, NULL);

        if (column->width == 0) {
            g_array_remove_index(table->columns, i);
            continue;
        }
        column->width = MAX(column->width, title_width);
        total += column->width;
    }
    table->gap = total + 2 * (int)table->columns->len <= PAGE_COLUMNS ? 2 : 1;
}

static void write_row(const struct table *table, const struct entry *entry, FILE *out)
{
    g_autoptr(GString) shown = g_string_new(NULL);

    for (guint i = 0; i < table->columns->len; i++) {
        const struct column *column = column_at(table, i);
        int width = show_cell(shown, column, entry);
        int padding = (i ? table->gap : 2) + column->width - MAX(width, 1);

        (void)fprintf(out, "%*s%s", padding, "", shown->len ? shown->str : "-");
    }
    (void)fputc('\n', out);
}

static void write_notes(const struct table *table, FILE *out)
{
    size_t hidden = table->ranked->counts[KS_OK] - table->row_count;

    if (hidden)
        ks_terminal_line(out, "  ... and %zu more", hidden);
    if (table->constants->len)
        ks_terminal_line(out, "  Every row shown has%s.", table->constants->str);
    if (table->has_ties)
        ks_terminal_line(out, "  = Tied: the finals could not tell these apart.");
    if (table->has_flags)
        ks_terminal_line(out, "  ! The device's peak rates rule this time out: check the kernel, "
                              "and the family's flops and bytes.");
    if (table->has_overtaken)
        ks_terminal_line(out, "  A time below the winner's was taken outside the finals, and so "
                              "is not comparable with it.");
}

void ks_ranked_write_table(const struct ks_ranked *ranked, size_t count, FILE *out)
{
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(struct column));
    g_autoptr(GString) constants = g_string_new(NULL);
    struct table table = {ranked, count, columns, constants};
    struct entry entry;

    add_columns(&table);
    survey_rows(&table);
    fit_widths(&table);
    write_row(&table, NULL, out);
    for (size_t row = 0; row < count; row++) {
        load_entry(&table, row, &entry);
        write_row(&table, &entry, out);
    }
    write_notes(&table, out);
}
