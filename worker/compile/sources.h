/* sources.h - what can be told about a project's files and flags without a compiler. */
#ifndef KS_SOURCES_H
#define KS_SOURCES_H
#include "util/hash.h"
#include "worker/compile/toolchain.h"

/* Patterns are GRegex's, and "^" matches at every line. */
#define KS_ABSOLUTE_INCLUDE "^\\s*#\\s*include\\s*[\"<]/"
bool ks_any_file_matches(const struct ks_project *project, const char *pattern);
bool ks_any_flag_matches(const struct ks_project *project, const char *pattern);

/* The kernel's source without a byte order mark, for g_free. */
char *ks_source_text(const struct ks_project *project);

/* Fails if the source defines one of the family's parameters under no condition. A compiler only
 * warns of that, and the sweep would rank one kernel under many names. */
int ks_source_check_macros(const struct ks_project *project, const struct ks_family *family,
                           struct ks_error *err);

/* Whether the kernel's source has, under no condition, what NVRTC and hiprtc cannot compile: a
 * launch from the host, or a header of the C++ library. */
bool ks_source_has_host_code(const struct ks_project *project);

/* Hash the headers from absolute folders, for the pin; and those with the bundle and the headers in
 * `toolkit` (which may be ""), for a toolchain's `sources`. */
int ks_sources_hash(const struct ks_project *project, const char *toolkit, struct ks_hash *headers,
                    struct ks_hash *sources, struct ks_error *err);

/* Whether the headers from absolute folders are still those of the pin. */
bool ks_headers_are_pinned(const struct ks_project *project, const struct ks_pin *pin);
#endif
