/* source.h - the items of a campaign's `shapes` that name a file, a model, a grid or a profile. */
#ifndef KS_SOURCE_H
#define KS_SOURCE_H
#include "workload/shapes/intake.h"

/* As a ks_shape_source, which adds what it has to say to `notes`. */
int ks_source_expand(const struct ks_shape_request *request, struct ks_node *shapes,
                     GPtrArray *notes, struct ks_error *err);

/* Offer each shape of the source at `path`. */
int ks_source_read_grid(struct ks_intake *intake, const char *path, struct ks_error *err);
int ks_source_read_profile(struct ks_intake *intake, const char *path, struct ks_error *err);

/* Read a key of the entry, leaving `size` as it is if there is none. */
int ks_source_size(const struct ks_intake *intake, const char *key, long least, long most,
                   long *size, struct ks_error *err);
#endif
