/* command.h - what the commands share: their entry points, flags and exit statuses. */
#ifndef KS_COMMAND_H
#define KS_COMMAND_H
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "util/error.h"

enum { KS_EXIT_DONE, KS_EXIT_FAILED, KS_EXIT_USAGE };

/* Each is given the arguments from its own name on, and returns the exit status. */
int ks_run_command(int argc, char **argv);
int ks_list_command(int argc, char **argv);
int ks_shapes_command(int argc, char **argv);
int ks_report_command(int argc, char **argv);
int ks_compare_command(int argc, char **argv);
int ks_export_command(int argc, char **argv);
int ks_reproduce_command(int argc, char **argv);
int ks_rtc_command(int argc, char **argv);
int ks_doctor_command(int argc, char **argv);
int ks_cache_command(int argc, char **argv);
int ks_keygen_command(int argc, char **argv);
int ks_coordinator_command(int argc, char **argv);
int ks_worker_command(int argc, char **argv);
int ks_status_command(int argc, char **argv);
int ks_build_command(int argc, char **argv);
int ks_profile_command(int argc, char **argv);
int ks_extract_command(int argc, char **argv);
int ks_ck_gemm_command(int argc, char **argv);
int ks_ck_fmha_command(int argc, char **argv);

enum ks_flag_type {
    KS_FLAG_SWITCH,  /* bool */
    KS_FLAG_TEXT,    /* const char * */
    KS_FLAG_INTEGER, /* int64_t, from `least` to `most` */
    KS_FLAG_SPAN,    /* double, in seconds above 0 (util/span.h) */
};

struct ks_flag {
    const char *name; /* without the dashes; NULL ends a table */
    enum ks_flag_type type;
    void *value; /* holds the default */
    const char *placeholder, *help;
    int64_t least, most;
    bool is_required;
};

struct ks_usage {
    const char *operand; /* "FILE", or NULL for none */
    const char *summary, *examples;
    const struct ks_flag *flags, *more_flags; /* either may be NULL */
    int more_operands;                        /* how many may follow the first */
};

/* Set the flags and the operand. For --help, or on bad usage, it prints and ends the process. */
const char *ks_parse_arguments(int argc, char **argv, const struct ks_usage *usage);

/* Likewise, but returns all the operands, and a NULL after them. */
const char *const *ks_parse_operands(int argc, char **argv, const struct ks_usage *usage);

/* The default of --jobs. */
int64_t ks_usual_jobs(void);

/* A value of --device as a set of back ends: one by its name, or "gpu". "none" is allowed, as 0, if
 * `allow_none`. With NULL, the set of all. */
int ks_parse_device(const char *name, bool allow_none, unsigned *backends, struct ks_error *err);

/* A value of --format that is "json" or else `other`, in any letter case. */
int ks_parse_format(const char *format, const char *other, bool *is_json, struct ks_error *err);

/* Print a line on standard error. */
void ks_print_notice(const char *text);

/* Likewise, for each of these texts, or for a format. */
void ks_print_notices(const GPtrArray *texts);
void ks_print_noticef(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Print what is wrong with the arguments or the input, and return the exit status for it. */
#define ks_complain_of_usage(...) (ks_print_noticef(__VA_ARGS__), KS_EXIT_USAGE)

/* Print the error, and return the exit status for it. */
int ks_complain(const struct ks_error *err);

/* The exit status once all output is written, which a full disk can still change. */
int ks_finish_output(int status);
#endif
