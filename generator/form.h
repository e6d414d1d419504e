/* form.h - the forms that a key's value may have, and how each is made normal or merged. The tables
 * of keys are in schema.c. */
#ifndef KS_FORM_H
#define KS_FORM_H
#include "util/doc.h"

#define KS_MAX_NAMES 1000 /* in one `let`, `macros` or `options` */

/* What a later layer's value does to an earlier one's. */
enum ks_merge { KS_MERGE_REPLACE, KS_MERGE_APPEND, KS_MERGE_BY_NAME, KS_MERGE_BY_FIELD };

struct ks_form;

/* The normal form of `node`, or NULL if it does not have the form. */
typedef const struct ks_node *ks_normaliser(struct ks_doc *doc, const struct ks_form *field,
                                            const struct ks_node *node, struct ks_error *err);

/* A field. A record's fields are an array that ends with a NULL key. */
struct ks_form {
    const char *key;
    ks_normaliser *normalise;
    const struct ks_form *inner; /* a record's fields, or the one field of each item or value */
    enum ks_merge merge;
    const char *const *words;
    const struct ks_form *rest; /* in the row that ends a record: more of its fields */
};

ks_normaliser ks_form_anything;
ks_normaliser ks_form_text;  /* a scalar, less its outer spaces */
ks_normaliser ks_form_word;  /* one of `words` */
ks_normaliser ks_form_truth; /* true or false, however it is spelt */
ks_normaliser ks_form_list;  /* or its one item */
ks_normaliser ks_form_flags; /* a list, or words as a shell splits them */
ks_normaliser ks_form_named; /* a map whose keys the user chooses */
ks_normaliser ks_form_record;
ks_normaliser ks_form_short_record;   /* a record, or just the value of its first field */
ks_normaliser ks_form_values;         /* a record, or a list of texts */
ks_normaliser ks_form_record_or_word; /* a short record whose value is a number, or a word */
ks_normaliser ks_form_truth_or_record;
ks_normaliser ks_form_truth_or_text;

/* A text, as the `inner` of a list or of a map with names. */
extern const struct ks_form ks_form_item;

/* The steps of ks_form_record: a list of the fields' keys; the map with each key spelt as in such a
 * list, and without those that have no value; and the fields of that map, in their order. */
struct ks_node *ks_form_keys(struct ks_doc *doc, const struct ks_node *at,
                             const struct ks_form *fields);
const struct ks_node *ks_form_respell(struct ks_doc *doc, const struct ks_node *map,
                                      const struct ks_node *known, struct ks_error *err);
struct ks_node *ks_form_fields(struct ks_doc *doc, const struct ks_form *fields,
                               const struct ks_node *map, struct ks_error *err);

/* Merge each of the fields that `layer` has into `map`. Both are in normal form. */
void ks_form_overlay(struct ks_doc *doc, const struct ks_form *fields, struct ks_node *map,
                     const struct ks_node *layer);
#endif
