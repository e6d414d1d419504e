/* The records' places in messages. */
#include "proto/codec.h"

static const struct ks_field int_field = {"value", KS_FIELD_INT, 0, NULL, 0};
const struct ks_layout ks_int_layout = {"integer", sizeof(int64_t), &int_field, 1};

#define KS_THIS struct ks_file
static KS_LAYOUT(file_layout, KS_FIELD(TEXT, path), KS_FIELD(BYTES, content));
#undef KS_THIS

#define KS_THIS struct ks_spec
KS_LAYOUT(ks_spec_layout, KS_FIELD(TEXT, document), KS_LIST(files, file_count, file_layout));
#undef KS_THIS

#define KS_THIS struct ks_model
KS_LAYOUT(ks_model_layout, KS_FIELD(TEXT, name), KS_FIELD(TEXT, backend), KS_FIELD(TEXT, arch),
          KS_FIELD(INT, units), KS_FIELD(INT, memory_bytes), KS_FIELD(REAL, peak_flops_32),
          KS_FIELD(REAL, peak_flops_16), KS_FIELD(REAL, peak_flops_8), KS_FIELD(REAL, peak_bytes),
          KS_FIELD(REAL, peak_margin), KS_FIELD(REAL, clock_mhz), KS_FIELD(REAL, memory_clock_mhz));
#undef KS_THIS

#define KS_THIS struct ks_pin
KS_LAYOUT(ks_pin_layout, KS_FIELD(TEXT, compiler), KS_FIELD(TEXT, flags), KS_FIELD(TEXT, headers));
#undef KS_THIS

#define KS_THIS struct ks_resources
static KS_LAYOUT(resources_layout, KS_FIELD(INT, registers), KS_FIELD(INT, shared_bytes),
                 KS_FIELD(INT, spill_bytes));
#undef KS_THIS

#define KS_THIS struct ks_artifact
KS_LAYOUT(ks_artifact_layout, KS_FIELD(HASH, blob), KS_FIELD(HASH, id), KS_FIELD(TEXT, symbol),
          KS_NESTED(resources, resources_layout));
#undef KS_THIS

#define KS_THIS struct ks_timing
static KS_LAYOUT(timing_layout, KS_FIELD(REAL, median_us), KS_FIELD(REAL, low_us),
                 KS_FIELD(REAL, high_us), KS_FIELD(INT, samples));
#undef KS_THIS

#define KS_THIS struct ks_outcome
KS_LAYOUT(ks_outcome_layout, KS_FIELD(INT, instance), KS_FIELD(INT, status), KS_FIELD(TEXT, cause),
          KS_FIELD(TEXT, detail), KS_NESTED(timing, timing_layout), KS_FIELD(REAL, error),
          KS_NESTED(resources, resources_layout));
#undef KS_THIS
