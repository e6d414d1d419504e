/* lines.h - a text file of any size, line by line.
 *
 * Lines may end in LF, CRLF or CR. A byte order mark is dropped; UTF-16, which has one, is turned
 * into UTF-8. Other bytes are given as they are. */
#ifndef KS_LINES_H
#define KS_LINES_H
#include <glib.h>

#include "util/error.h"

#define KS_LINE_MAX_BYTES (1 << 20)

struct ks_lines;

/* Every failure here is EINVAL and names the file. */
struct ks_lines *ks_lines_open(const char *path, struct ks_error *err);
void ks_lines_close(struct ks_lines *lines);
typedef struct ks_lines ks_lines;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_lines, ks_lines_close)

/* Returns 1 with the next line, which lacks its end and lasts until the next call; 0 at the end of
 * the file; or -1. */
int ks_lines_next(struct ks_lines *lines, const char **line, struct ks_error *err);

/* Of the line given last, from 1. */
long ks_lines_number(const struct ks_lines *lines);
#endif
