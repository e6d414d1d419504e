/* run.h - one step of a build, done in a folder and waited for. What it starts stays in the
 * caller's process group. */
#ifndef KS_RUN_H
#define KS_RUN_H
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "worker/compile/verdict.h"

/* Starts zeroed. Each step replaces what the last one left. */
struct ks_run {
    enum ks_verdict verdict;
    char *output; /* a program's standard output or a compile's artifact, with a NUL after it */
    size_t size;
    char *log;
    int64_t peak_bytes; /* the memory of the largest process that it started */
};

void ks_run_clear(struct ks_run *run);
typedef struct ks_run ks_run;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ks_run, ks_run_clear)

/* Record a step that failed before or after its compiler ran. */
void ks_run_fail(struct ks_run *run, enum ks_verdict verdict, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Whether the step failed in a way that says nothing about the code or the compiler. */
bool ks_run_was_stopped(const struct ks_run *run);

void ks_run_program(const char *folder, char *const *argv, struct ks_run *run);

/* Returns whether it succeeded. */
typedef bool ks_step(const void *context, GString *log);

/* An isolated step runs in a copy of this process, so it may crash or exit. */
void ks_run_step(const char *folder, ks_step *step, const void *context, bool isolated,
                 struct ks_run *run);
#endif
