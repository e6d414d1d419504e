/* sample.h - seeded values for any layout, and their comparison. */
#ifndef KS_TEST_SAMPLE_H
#define KS_TEST_SAMPLE_H
#include "proto/codec.h"

/* A struct with every field set. All that it needs is added to `memory`, for g_free. */
void *sample_create(const struct ks_layout *layout, GRand *random, GPtrArray *memory);

/* The name of the first field that differs, or NULL. */
const char *sample_difference(const struct ks_layout *layout, const void *a, const void *b);
#endif
