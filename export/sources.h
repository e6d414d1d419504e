/* sources.h - a sweep's files as its compiler saw them, in a folder that needs no ksweep:
 *
 *     bundle/      the family's files, and a file for each unit with its macros
 *     ksweep/      the headers and the linker script that the flags name
 *     compile.sh   the compile line
 */
#ifndef KS_EXPORT_SOURCES_H
#define KS_EXPORT_SOURCES_H
#include "generator/family.h"
#include "store/store.h"

#define KS_UNIT_FILE_PREFIX "ksweep-unit-"
/* ksweep's command that runs NVRTC or hiprtc: BACKEND UNIT FLAGS... -o OUTPUT. */
#define KS_RTC_COMMAND "_rtc"

struct ks_sources {
    const char *folder;
    const struct ks_spec *spec;
    const struct ks_family *family;
    const struct ks_pin *pin; /* the sweep's */
    int64_t unit;             /* which may be a baseline's */
};

/* All but the unit. The script compiles that one unless it is given another. No store has the
 * compile line of a baseline with a source of its own, so that is worked out for this host. */
int ks_sources_write(const struct ks_sources *sources, struct ks_error *err);

/* `id` is its artifact's. */
int ks_sources_write_unit(const struct ks_sources *sources, const char *id, struct ks_error *err);

/* "17.cu", which follows KS_UNIT_FILE_PREFIX in the unit's file name. For g_free. */
char *ks_sources_unit_name(const struct ks_sources *sources);

/* Whether the compiler is NVRTC or hiprtc, for which the script needs the program $RTC. */
bool ks_sources_need_rtc(const struct ks_sources *sources);

/* The artifacts of the builds like this one: struct ks_artifact with interned texts, by unit. */
GHashTable *ks_artifacts_read(struct ks_store *store, const struct ks_stored_build *like,
                              struct ks_error *err);
#endif
