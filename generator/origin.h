/* origin.h - the files that a campaign names: on disk, or built in under a path of their own. */
#ifndef KS_ORIGIN_H
#define KS_ORIGIN_H
#include "record/record.h"
#include "util/doc.h"

/* The path that a scalar names, taken as relative to its own file. For g_free. */
char *ks_origin_path(const struct ks_node *name);

bool ks_origin_is_built_in(const char *path);

/* The path made absolute and free of "." and "..", by its text alone. For g_free. */
char *ks_origin_canonical(const char *path);

bool ks_origin_is_file(const char *path);
bool ks_origin_is_folder(const char *path);

/* `doc` owns the content, which has a NUL after it. A failure is blamed on `at`. */
int ks_origin_read(struct ks_doc *doc, const char *path, const struct ks_node *at,
                   struct ks_bytes *content, struct ks_error *err);

/* Likewise, parsed. `path` must outlive `doc`'s nodes. */
const struct ks_node *ks_origin_document(struct ks_doc *doc, const char *path,
                                         const struct ks_node *at, struct ks_error *err);

/* The document of a built-in file, by its path below kernels/, which must exist. */
const struct ks_node *ks_origin_built_in(struct ks_doc *doc, const char *path,
                                         struct ks_error *err);

/* The document of the family that a scalar names: a built-in one, a file, or a folder that holds
 * a family.yaml. */
const struct ks_node *ks_origin_family(struct ks_doc *doc, const struct ks_node *name,
                                       struct ks_error *err);
#endif
