#include "report/html_rows.h"

#define LOG_BYTES ((size_t)16000000)

/* page/ranking_data.js has the same bits. */
enum { FINALIST = 1, TIED = 2, FLAGGED = 4 };

enum {
    INSTANCE,
    STATUS,
    MARKS,
    TIE_OFFSET,
    TIME,
    LOW,
    HIGH,
    SAMPLES,
    ERROR,
    REGISTERS,
    SHARED,
    SPILL,
    ORDER,
    DEVICE,
    RECORDED,
    CAUSE,
    LOG,
    COLUMN_COUNT
};

static const char *const names[COLUMN_COUNT + 1] = {
    "instance",  "status", "marks", "tieOffset", "time",   "low",      "high",  "samples", "error",
    "registers", "shared", "spill", "order",     "device", "recorded", "cause", "log"};

void ks_html_texts_init(struct ks_html_texts *texts)
{
    *texts = (struct ks_html_texts){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                    cJSON_CreateArray()};
}

void ks_html_texts_clear(struct ks_html_texts *texts)
{
    g_hash_table_destroy(texts->numbers);
    cJSON_Delete(texts->list);
}

static int64_t number_within(struct ks_html_texts *texts, const char *text, size_t most_bytes)
{
    if (!*text)
        return 0;
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(texts->numbers, text));

    if (number)
        return number;
    if (texts->bytes >= most_bytes) {
        texts->left_out++;
        return -1;
    }
    number = g_hash_table_size(texts->numbers) + 1;
    g_hash_table_insert(texts->numbers, g_strdup(text), GUINT_TO_POINTER(number));
    cJSON_AddItemToArray(texts->list, ks_json_value(ks_text_field(text)));
    texts->bytes += strlen(text);
    return number;
}

int64_t ks_html_texts_number(struct ks_html_texts *texts, const char *text)
{
    return number_within(texts, text, SIZE_MAX);
}

static void add_texts(struct ks_column *columns, const struct ks_outcome *outcome,
                      struct ks_html_texts *causes, struct ks_html_texts *logs)
{
    int64_t known = g_hash_table_size(causes->numbers);
    int64_t cause = ks_html_texts_number(causes, outcome->cause);

    ks_column_add(&columns[CAUSE], cause);
    ks_column_add(&columns[LOG],
                  number_within(logs, outcome->detail, cause > known ? 2 * LOG_BYTES : LOG_BYTES));
}

static void add_figures(struct ks_column *columns, const struct ks_measurement *result)
{
    const struct ks_outcome *outcome = &result->outcome;
    int64_t time = ks_column_add_real(&columns[TIME], outcome->timing.median_us, 0);

    ks_column_add_real(&columns[LOW], outcome->timing.low_us, time);
    ks_column_add_real(&columns[HIGH], outcome->timing.high_us, time);
    ks_column_add(&columns[SAMPLES], outcome->timing.samples);
    /* In thousandths of the tolerance. A wrong result's log has its own figures. */
    ks_column_add(&columns[ERROR], lround(1000 * fmax(0, fmin(outcome->error, 1))));
    ks_column_add(&columns[REGISTERS], outcome->resources.registers);
    ks_column_add(&columns[SHARED], outcome->resources.shared_bytes);
    ks_column_add(&columns[SPILL], outcome->resources.spill_bytes);
    ks_column_add(&columns[ORDER], result->order);
    ks_column_add(&columns[DEVICE], result->device);
    ks_column_add(&columns[RECORDED], result->recorded_ms);
}

cJSON *ks_html_rows(const struct ks_ranked *ranked, const struct ks_html_instances *instances,
                    struct ks_html_texts *causes, struct ks_html_texts *logs)
{
    struct ks_column columns[COLUMN_COUNT] = {0};

    for (size_t i = 0; i < ranked->row_count; i++) {
        const struct ks_ranked_row *row = ranked->rows[i];
        const struct ks_outcome *outcome = &row->result.outcome;

        ks_column_add(&columns[INSTANCE],
                      (int64_t)ks_html_instances_number(instances, outcome->instance));
        ks_column_add(&columns[STATUS], outcome->status);
        ks_column_add(&columns[MARKS], row->finalist * FINALIST | row->tied * TIED |
                                           ks_ranked_rates(ranked, row).flagged * FLAGGED);
        ks_column_add(&columns[TIE_OFFSET], row->rank - row->tie_rank);
        add_figures(columns, &row->result);
        add_texts(columns, outcome, causes, logs);
    }
    return ks_columns_finish(columns, names);
}
