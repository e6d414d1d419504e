#include "worker/compile/messages.h"

#define KS_THIS struct ks_toolchain
KS_LAYOUT(ks_toolchain_layout, KS_FIELD(INT, style), KS_FIELD(TEXT, command), KS_FIELD(TEXT, flags),
          KS_NESTED(pin, ks_pin_layout), KS_FIELD(TEXT, predefined), KS_FIELD(HASH, sources),
          KS_FIELD(HASH, prelude));
#undef KS_THIS

#define KS_THIS struct ks_compile_warm
static KS_LAYOUT(warm_layout, KS_FIELD(INT, backend), KS_FIELD(BOOL, is_early));
#undef KS_THIS

#define KS_THIS struct ks_compile_plan
static KS_LAYOUT(plan_layout, KS_FIELD(TEXT, folder), KS_FIELD(TEXT, arch),
                 KS_NESTED(spec, ks_spec_layout), KS_NESTED(toolchain, ks_toolchain_layout));
#undef KS_THIS

#define KS_THIS struct ks_keyed_unit
static KS_LAYOUT(keyed_layout, KS_FIELD(INT, unit), KS_FIELD(HASH, key));
#undef KS_THIS

#define KS_THIS struct ks_compile_order
static KS_LAYOUT(order_layout, KS_LIST(units, count, keyed_layout), KS_FIELD(BOOL, is_plain));
#undef KS_THIS

#define KS_THIS struct ks_compile_result
static KS_LAYOUT(result_layout, KS_FIELD(INT, verdict), KS_FIELD(TEXT, cause), KS_FIELD(TEXT, log),
                 KS_NESTED(artifact, ks_artifact_layout), KS_NESTED(toolchain, ks_toolchain_layout),
                 KS_FIELD(BOOL, cached), KS_FIELD(REAL, compile_s), KS_FIELD(BOOL, is_spent),
                 KS_FIELD(INT, blame), KS_FIELD(INT, peak_bytes));
#undef KS_THIS

const struct ks_layout *const ks_compile_layouts[KS_COMPILE_KINDS] = {
    [KS_COMPILE_WARM] = &warm_layout,     [KS_COMPILE_PLAN] = &plan_layout,
    [KS_COMPILE_PROBE] = &ks_int_layout,  [KS_COMPILE_UNIT] = &ks_int_layout,
    [KS_COMPILE_COMPILE] = &order_layout, [KS_COMPILE_KEYED] = &result_layout,
    [KS_COMPILE_DONE] = &result_layout,
};

GBytes *ks_compile_encode(enum ks_compile_kind kind, const void *body)
{
    return ks_encode(kind, ks_compile_layouts[kind], body);
}
