/* toolchain.h - a compiler that has been chosen for some sources, and how to run it. */
#ifndef KS_TOOLCHAIN_H
#define KS_TOOLCHAIN_H
#include "generator/family.h"
#include "worker/compile/run.h"

/* What is to be compiled. */
struct ks_project {
    const char *folder; /* where the spec's files are, in a plan's folder (scratch.h) */
    const struct ks_spec *spec;
    struct ks_target target;
    struct ks_recipe recipe;
};

/* Chosen by one compiler process (probe.h), and sent to the others. */
struct ks_toolchain {
    int64_t style;       /* an index into ks_styles */
    const char *command; /* quoted as for a shell; "" for a run-time compiler */
    const char *flags;   /* likewise, without the style's build flags */
    struct ks_pin pin;
    /* For a run-time compiler, directives that make the system's preprocessor read the sources as
     * it would (mimic.h); "" if there are none that can be trusted. */
    const char *predefined;
    const char *sources; /* a hash of all the files that a unit can read */
    const char *prelude; /* a hash of the prelude as preprocessed; "" if there is none */
    const char *name;    /* for a run-time compiler's text, if not a unit's; it is never sent */
};

/* The artifact is the run's output. If `isolated`, a run-time compiler cannot end this process. */
void ks_toolchain_compile(const struct ks_toolchain *toolchain, const struct ks_project *project,
                          const char *text, bool isolated, struct ks_run *run);

/* Run `command` with `flags` and then `more_flags`, all quoted as for a shell, on a file that holds
 * `text`. */
void ks_project_run(const struct ks_project *project, const char *command, const char *text,
                    const char *extension, const char *flags, const char *more_flags,
                    struct ks_run *run);
#endif
