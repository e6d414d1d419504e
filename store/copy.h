/* copy.h - a consistent copy of a database that may be being written, taken without a lock. */
#ifndef KS_COPY_H
#define KS_COPY_H
#include <stdbool.h>

#include "util/error.h"

/* What SQLite adds to a database's path to name its write-ahead log. */
#define KS_LOG_SUFFIX "-wal"

/* Copy `source` and its log to `target` and its log. Fails with EAGAIN if the writer spoils every
 * one of a bounded number of tries. */
int ks_copy_database(const char *source, const char *target, struct ks_error *err);

/* Whether the database has a log that is not empty. */
bool ks_log_has_content(const char *database);
#endif
