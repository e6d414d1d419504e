/* style.h - the ways in which compilers are called: all that differs between them. */
#ifndef KS_STYLE_H
#define KS_STYLE_H
#include "generator/family.h"
#include "util/quote.h"
#include "worker/compile/run.h"

/* Flags are separated by spaces. In them "../ksweep" is the folder of ks_scratch_fill's own files,
 * and $arch, $compute and $isa stand for the target. */
struct ks_style {
    const char *name;
    enum ks_backend backend;
    bool is_library;
    bool is_rtc;
    const char *extension; /* of the unit's file */
    const char *variable;  /* of the environment, which may name the program */
    /* Names or paths, best first. A "#" is a version number, and the highest is best. */
    const char *programs;
    const char *flags;         /* before the family's */
    const char *optional_flag; /* left out for a compiler that rejects it */
    const char *dialect;       /* a flag for a family that has no -std of its own */
    const char *build_flags;   /* after the family's, and not for preprocessing */
    /* Flags that print the preprocessed unit with its #define lines, once for each side that is
     * compiled. A run-time compiler has none. */
    const char *passes[2];
    const char *version; /* a string in C that completes the compiler's version */
    const char *advice;  /* how to get it */
};

/* Best first, and ended by a NULL name. */
extern const struct ks_style ks_styles[];

bool ks_style_suits(const struct ks_style *style, const struct ks_target *target,
                    const struct ks_recipe *recipe);

/* The commands that exist for a style that is not a run-time compiler's, each quoted as for a
 * shell and with an absolute path. If `chosen` is not NULL, only that program is looked for. */
GPtrArray *ks_style_commands(const struct ks_style *style, const char *chosen);

/* The line of a command's --version that has the number, for g_free; NULL if there is none. */
char *ks_command_version(const char *command, struct ks_run *run);

/* Arguments are arrays of strings that they own, and that end with NULL once they are finished. */
GPtrArray *ks_arguments_create(void);
/* Add the words of a text that is quoted as for a shell. It may be empty or NULL. */
void ks_arguments_add(GPtrArray *arguments, const char *text);
char **ks_arguments_finish(GPtrArray *arguments);

/* A style's flags with the target filled in, for g_free. */
char *ks_style_flags(const struct ks_style *style, const struct ks_target *target);
#endif
