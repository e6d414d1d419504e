#include "report/html_block.h"

void ks_html_write_block(FILE *out, const char *kind, size_t number, cJSON *json)
{
    g_autofree char *text = ks_json_print(json);

    (void)fprintf(out, "<script type=\"application/json\" id=\"%s-%zu\">", kind, number);
    /* Only a "<" can end the element or open a comment, and in JSON it is always in a string. */
    for (const char *at = text, *end; *at; at = end + (*end != '\0')) {
        end = strchrnul(at, '<');
        (void)fwrite(at, 1, end - at, out);
        if (*end)
            (void)fputs("\\u003c", out);
    }
    (void)fputs("</script>\n", out);
}

static void put(struct ks_column *column, uint64_t number)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

    if (!column->digits)
        column->digits = g_string_new(NULL);
    for (; number >= 32; number >>= 5)
        g_string_append_c(column->digits, digits[32 + number % 32]);
    g_string_append_c(column->digits, digits[number]);
}

static void end_repeats(struct ks_column *column)
{
    if (!column->repeats)
        return;
    put(column, 0);
    put(column, column->repeats - 1);
    column->repeats = 0;
}

void ks_column_add(struct ks_column *column, int64_t value)
{
    uint64_t now = value, before = column->last;

    if (now == before) {
        column->repeats++;
        return;
    }
    end_repeats(column);
    put(column, value > column->last ? 2 * (now - before) : 2 * (before - now) - 1);
    column->last = value;
}

int64_t ks_column_add_real(struct ks_column *column, double value, int64_t base)
{
    union {
        float real;
        uint32_t bits;
    } nearest = {(float)value};

    ks_column_add(column, nearest.bits - base);
    return nearest.bits;
}

cJSON *ks_column_finish(struct ks_column *column)
{
    end_repeats(column);
    cJSON *json = cJSON_CreateString(column->digits ? column->digits->str : "");

    ks_column_clear(column);
    return json;
}

void ks_column_clear(struct ks_column *column)
{
    if (column->digits)
        g_string_free(column->digits, TRUE);
    *column = (struct ks_column){0};
}

cJSON *ks_columns_finish(struct ks_column *columns, const char *const *names)
{
    cJSON *object = cJSON_CreateObject();

    for (size_t i = 0; names[i]; i++)
        ks_json_add(object, names[i], ks_column_finish(&columns[i]));
    return object;
}
