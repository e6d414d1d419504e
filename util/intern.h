/* intern.h - strings that last as long as the process, with one copy of each. */
#ifndef KS_INTERN_H
#define KS_INTERN_H

/* Equal texts give the same pointer, and NULL gives NULL. Not thread-safe. GLib's own version
 * leaks its table whenever that grows, which a leak checker cannot tell from a leak of ours. */
const char *ks_intern(const char *text);
#endif
