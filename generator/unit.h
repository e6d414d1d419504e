/* unit.h - the text that is compiled for a unit: its macros, an #include of its source by the
 * bundle's path, and a wrapper. Apart from the entry, the wrapper uses only keywords and names
 * that begin with "ksweep_", since a parameter may be called anything.
 *
 * A module's wrapper checks the kernel's parameters against the family's arguments. A library's
 * defines the two functions below.
 *
 * The source of a family with a prelude is *enclosed* instead: it stands in the namespace
 * KSWEEP_NAMESPACE and leaves no macro behind, so that several units can follow one opening. */
#ifndef KS_UNIT_H
#define KS_UNIT_H
#include "generator/family.h"

/* int (void *const *args, void *stream), where args[i] points to the argument's value: for a
 * buffer, to a void *. Returns what the entry does, or 0 if that is void. */
#define KS_CALL_SYMBOL "ksweep_call"
/* const char *(void): the artifact's id. */
#define KS_ID_SYMBOL "ksweep_id"

/* The most instances of a family with a prelude that are compiled in one run. A run of CK's
 * GEMM spends as long on the templates that its instances share as on one instance, so larger
 * batches would save a few percent, and delay results and waste more on a failure. */
#define KS_MOST_BATCHED 16

/* The family's recipe, with the source and entries that this unit has. */
struct ks_recipe ks_unit_recipe(const struct ks_family *family, int64_t unit);

/* Append the text of a unit, which may be a baseline's or KS_UNIT_REFERENCE. `id` must fit in an
 * identifier; it also makes the macro KSWEEP_NAMESPACE. Fails for a unit that the family does not
 * have. */
int ks_unit_text(const struct ks_family *family, int64_t unit, const char *id, GString *text,
                 struct ks_error *err);

/* A pattern for what may stand between a directive's words. */
#define KS_DIRECTIVE_GAP "(?:[ \\t]|\\\\\\r?\\n|/\\*(?s:.*?)\\*/)"

/* Append what comes before enclosed units. `prelude` is NULL if the compiler is given it apart. */
void ks_unit_opening(const char *prelude, GString *text);

struct ks_enclosed {
    int64_t unit;
    const char *id;     /* also ends the names of its two functions, after a "_" */
    const char *source; /* the text, which includes nothing */
    const char *label;  /* the source's name in a compiler's messages */
};

/* Fails as ks_unit_text does. */
int ks_unit_enclose(const struct ks_family *family, const struct ks_enclosed *unit, GString *text,
                    struct ks_error *err);
#endif
