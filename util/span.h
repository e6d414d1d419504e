/* span.h - lengths of time as people write them. */
#ifndef KS_SPAN_H
#define KS_SPAN_H
#include <glib.h>
#include <stdbool.h>

/* "90", "1.5s", "250ms", "10m", "2h", "1d", "1h30m"; or as Slurm prints them: "MM:SS", "HH:MM:SS"
 * and "D-HH:MM:SS". False for anything else. */
bool ks_span_parse(const char *text, double *span_s);

/* Append "42 s", "17 min" or "3.5 h", rounded up. */
void ks_span_append(GString *text, double span_s);
#endif
