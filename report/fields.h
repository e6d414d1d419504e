/* fields.h - the named values of a ranking and of a result, which JSON and CSV share. */
#ifndef KS_REPORT_FIELDS_H
#define KS_REPORT_FIELDS_H
#include <math.h>

#include "report/ranked.h"

/* A number that is not finite stands for "none". */
#define KS_NO_VALUE ((struct ks_value){KS_VALUE_FLOAT, .real = NAN})

/* A result, with all that its fields are made from. */
typedef struct ks_result_facts {
    const struct ks_ranked_row *row;
    struct ks_rates rates;
    const struct ks_stored_device *device; /* or NULL */
    char *name;
    char *reason;                 /* NULL when it is ok */
    const struct ks_space *space; /* the subject's, or a baseline's own */
    struct ks_value parameters[KS_MAX_PARAMETERS];
} ks_result_facts;

/* Clear `facts` afterwards, even on failure. */
int ks_result_facts_gather(ks_result_facts *facts, struct ks_store *store,
                           const struct ks_ranked *ranked, const struct ks_ranked_row *row,
                           struct ks_error *err);
void ks_result_facts_clear(ks_result_facts *facts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ks_result_facts, ks_result_facts_clear)

/* The names and their order never vary. The list ends with a NULL name. */
struct ks_fields {
    struct ks_setting at[32];
};

/* With NULL, only the names mean anything. The values last as long as the argument. */
struct ks_fields ks_ranking_fields(const struct ks_ranked *ranked);
struct ks_fields ks_result_fields(const ks_result_facts *facts);

/* NULL and "" give no value. */
struct ks_value ks_text_field(const char *text);
#endif
