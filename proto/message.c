#include "proto/message.h"

#define KS_THIS struct ks_device_info
KS_LAYOUT(ks_device_info_layout, KS_NESTED(model, ks_model_layout), KS_FIELD(TEXT, address),
          KS_FIELD(TEXT, driver));
#undef KS_THIS

#define KS_THIS struct ks_hello
static KS_LAYOUT(hello, KS_FIELD(HASH, identity), KS_FIELD(TEXT, name), KS_FIELD(INT, jobs),
                 KS_LIST(devices, device_count, ks_device_info_layout));
#undef KS_THIS

#define KS_THIS struct ks_welcome
static KS_LAYOUT(welcome, KS_FIELD(HASH, store), KS_FIELD(REAL, lease_s));
#undef KS_THIS

#define KS_THIS struct ks_plan_notice
static KS_LAYOUT(plan, KS_FIELD(INT, plan), KS_FIELD(TEXT, arch), KS_NESTED(spec, ks_spec_layout));
#undef KS_THIS

#define KS_THIS struct ks_offer
static KS_LAYOUT(offer, KS_FIELD(INT, plan), KS_NESTED(pin, ks_pin_layout),
                 KS_FIELD(TEXT, problem));
#undef KS_THIS

#define KS_THIS struct ks_build_lease
static KS_LAYOUT(build, KS_FIELD(INT, plan), KS_LIST(units, unit_count, ks_int_layout));
#undef KS_THIS

#define KS_THIS struct ks_built
static KS_LAYOUT(built, KS_FIELD(INT, plan), KS_FIELD(INT, unit), KS_FIELD(INT, status),
                 KS_NESTED(artifact, ks_artifact_layout), KS_FIELD(TEXT, cause),
                 KS_FIELD(TEXT, log), KS_FIELD(BOOL, cached), KS_FIELD(REAL, compile_s));
#undef KS_THIS

#define KS_THIS struct ks_entry
static KS_LAYOUT(entry, KS_FIELD(INT, instance), KS_NESTED(artifact, ks_artifact_layout));
#undef KS_THIS

#define KS_THIS struct ks_measure_lease
static KS_LAYOUT(measure, KS_FIELD(INT, lease), KS_FIELD(INT, device), KS_FIELD(INT, plan),
                 KS_FIELD(INT, ranking), KS_FIELD(TEXT, shape), KS_FIELD(INT, seed),
                 KS_FIELD(INT, finals), KS_NESTED(reference, entry),
                 KS_NESTED(support, ks_artifact_layout), KS_FIELD(REAL, timeout_s),
                 KS_FIELD(REAL, best_us), KS_FIELD(REAL, device_best_us),
                 KS_LIST(entries, entry_count, entry));
#undef KS_THIS

#define KS_THIS struct ks_results
static KS_LAYOUT(results, KS_FIELD(INT, serial), KS_FIELD(INT, lease), KS_FIELD(INT, device),
                 KS_FIELD(INT, ranking), KS_FIELD(INT, finals), KS_FIELD(INT, anchor),
                 KS_LIST(outcomes, outcome_count, ks_outcome_layout), KS_FIELD(BOOL, last),
                 KS_FIELD(BOOL, reference_failed), KS_FIELD(HASH, lost_blob));
#undef KS_THIS

#define KS_THIS struct ks_health
static KS_LAYOUT(health, KS_FIELD(INT, device), KS_FIELD(TEXT, fault), KS_FIELD(BOOL, suspect),
                 KS_FIELD(REAL, time_us));
#undef KS_THIS

#define KS_THIS struct ks_want
static KS_LAYOUT(want, KS_FIELD(HASH, blob), KS_FIELD(INT, offset), KS_FIELD(BOOL, is_complaint));
#undef KS_THIS

#define KS_THIS struct ks_chunk
static KS_LAYOUT(chunk, KS_FIELD(HASH, blob), KS_FIELD(INT, offset), KS_FIELD(INT, total),
                 KS_FIELD(BYTES, frame));
#undef KS_THIS

#define KS_THIS struct ks_beat
static KS_LAYOUT(beat, KS_FIELD(INT, receipt));
#undef KS_THIS

#define KS_THIS struct ks_revoke
static KS_LAYOUT(revoke_lease, KS_FIELD(INT, lease));
#undef KS_THIS

#define KS_THIS struct ks_note
static KS_LAYOUT(note, KS_FIELD(TEXT, text), KS_FIELD(BOOL, failed));
#undef KS_THIS

const struct ks_layout *const ks_layouts[KS_KIND_COUNT] = {
    [KS_HELLO] = &hello,     [KS_OFFER] = &offer,     [KS_BUILT] = &built,
    [KS_RESULTS] = &results, [KS_HEALTH] = &health,   [KS_GOODBYE] = &note,
    [KS_WANT] = &want,       [KS_CHUNK] = &chunk,     [KS_BEAT] = &beat,
    [KS_WELCOME] = &welcome, [KS_AGAIN] = &note,      [KS_PLAN] = &plan,
    [KS_BUILD] = &build,     [KS_MEASURE] = &measure, [KS_REVOKE] = &revoke_lease,
    [KS_NOTICE] = &note,     [KS_FINISH] = &note,     [KS_ASK_STATUS] = &note,
    [KS_STATUS] = &note,
};
