/* verdict.h - whose fault a compiler's failure is, read from how it ended and what it said. */
#ifndef KS_WORKER_COMPILE_VERDICT_H
#define KS_WORKER_COMPILE_VERDICT_H

enum ks_verdict {
    KS_COMPILED,
    KS_REJECTED, /* an error in the code, which every later try would repeat */
    KS_REFUSED,  /* an error that may come from this host, such as a missing header */
    KS_CRASHED,  /* the compiler died by itself */
    KS_KILLED,   /* from outside, or for lack of memory */
    KS_BROKEN    /* nothing can be built: a full disk, say */
};

enum ks_verdict ks_verdict_of(int wait_status, const char *log);

/* The first error's message without its place, or else the log's first line. For g_free. */
char *ks_log_cause(const char *log);

/* The log without its warnings and their notes. For g_free. */
char *ks_log_errors(const char *log);

/* The log cut to a size that is fit to store, without the paths below `scratch` and the unit's
 * namespace, which would make equal errors differ. For g_free. */
char *ks_log_tidy(const char *log, const char *scratch);
#endif
