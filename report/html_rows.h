/* html_rows.h - each result of a ranking, as columns of the page, with the texts of failures. */
#ifndef KS_HTML_ROWS_H
#define KS_HTML_ROWS_H
#include "report/html_instances.h"

/* Distinct texts, numbered from 1. In a column, 0 is no text and -1 one that was left out. */
struct ks_html_texts {
    GHashTable *numbers;
    cJSON *list;
    size_t bytes;
    int64_t left_out;
};

void ks_html_texts_init(struct ks_html_texts *texts);
void ks_html_texts_clear(struct ks_html_texts *texts);
int64_t ks_html_texts_number(struct ks_html_texts *texts, const char *text);

/* `instances` must have the ranking's. Past 16 MB of logs only the first of each cause is added,
 * and past twice that none. */
cJSON *ks_html_rows(const struct ks_ranked *ranked, const struct ks_html_instances *instances,
                    struct ks_html_texts *causes, struct ks_html_texts *logs);
#endif
