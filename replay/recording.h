/* recording.h - the results of an earlier run, from a store, a Kernel Tuner cache or a T4
 * file. */
#ifndef KS_RECORDING_H
#define KS_RECORDING_H
#include "generator/family.h"
#include "store/store.h"

/* A sweep on one device model. */
struct ks_recorded_series {
    struct ks_spec spec;
    struct ks_model model;
    struct ks_family *family;
    GArray *shapes;      /* struct ks_sweep_shape */
    GArray *instances;   /* indexes, rising; at least one */
    GPtrArray *outcomes; /* for each shape, a table of struct ks_outcome by index */
};

struct ks_recording {
    GPtrArray *series; /* at least one */
    GStringChunk *texts;
    struct ks_store *store; /* that it was read from, or NULL */
};

/* `path` is a store's folder or file, whose latest campaign is read, or a JSON file, gzipped or
 * not. EINVAL if it is none of those, or has no results. */
struct ks_recording *ks_recording_read(const char *path, struct ks_error *err);
void ks_recording_destroy(struct ks_recording *recording);
typedef struct ks_recording ks_recording;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_recording, ks_recording_destroy)

/* One that is missing reads as skipped. */
const struct ks_outcome *ks_recorded_outcome(const struct ks_recorded_series *series, int64_t index,
                                             size_t shape);
/* 0 unless it is ok. */
double ks_recorded_us(const struct ks_recorded_series *series, int64_t index, size_t shape);

/* A struct ks_earlier for each ranking. They point into the recording. */
GArray *ks_recording_rankings(const struct ks_recording *recording);

/* For the readers. What `spec` and `model` point to must last as long as the recording; an outcome
 * is copied, and is of the shape that was added last. */
struct ks_recorded_series *ks_recording_add_series(struct ks_recording *recording,
                                                   const struct ks_spec *spec,
                                                   const struct ks_model *model,
                                                   struct ks_error *err);
void ks_recording_add_shape(struct ks_recording *recording, struct ks_recorded_series *series,
                            const char *json, double weight);
void ks_recording_add_outcome(struct ks_recording *recording, struct ks_recorded_series *series,
                              const struct ks_outcome *outcome);
int ks_recording_read_json(struct ks_recording *recording, const char *path, struct ks_error *err);
#endif
