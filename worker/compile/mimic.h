/* mimic.h - preprocessing on behalf of a run-time compiler, which cannot print what it read.
 *
 * The compiler is asked once whether each word in the sources is a macro of its own, and what that
 * gives. With the answers defined and no others, the system's preprocessor takes the same branches.
 * It is shown no header from outside the bundle, so a unit that needs one fails to preprocess. */
#ifndef KS_MIMIC_H
#define KS_MIMIC_H
#include "worker/compile/toolchain.h"

/* Source text that the compiler turns into one string: the directives that define its macros. It
 * needs the macro KSWEEP_TEXT. NULL if the project's preprocessing cannot be mimicked. For g_free.
 */
char *ks_mimic_questions(const struct ks_project *project);

/* Run the preprocessor on nothing, so that the first unit finds it in memory. */
void ks_mimic_warm(void);

/* The output is as that of a style's pass. */
void ks_mimic_preprocess(const struct ks_toolchain *toolchain, const struct ks_project *project,
                         const char *text, struct ks_run *run);
#endif
