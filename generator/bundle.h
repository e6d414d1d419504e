/* bundle.h - a sweep's sources and headers, cut loose from where they lie. */
#ifndef KS_BUNDLE_H
#define KS_BUNDLE_H
#include "generator/target.h"
#include "record/record.h"
#include "util/doc.h"

#define KS_BUNDLE_MAX_FILES 10000
#define KS_BUNDLE_MAX_BYTES ((size_t)32 << 20)

/* Read the files that the sections (section.h; some may be NULL) name or include, and set them in
 * `spec`, sorted by path. `doc` owns them. The sections' paths become relative to the bundle's
 * root, except that absolute include folders stay and a compiler's path becomes absolute.
 * `texts`, which may be NULL, maps paths to contents that are used in place of any file there. */
int ks_bundle_collect(struct ks_doc *doc, struct ks_node *const sections[KS_BACKEND_COUNT],
                      const struct ks_node *texts, struct ks_spec *spec, struct ks_error *err);
#endif
