#include "record/record.h"

#include <glib.h>
#include <string.h>

#include "util/intern.h"

const char *ks_status_name(int64_t status)
{
    static const char *const names[KS_STATUS_COUNT] = {
        "ok", "wrong", "compile_error", "unsupported", "crash", "timeout", "skipped"};

    return status >= 0 && status < KS_STATUS_COUNT ? names[status] : "unknown";
}

bool ks_outcome_is_left_out(const struct ks_outcome *outcome)
{
    return outcome->status == KS_UNSUPPORTED &&
           (g_str_has_prefix(outcome->cause, KS_CAUSE_RULED_OUT) ||
            g_str_has_prefix(outcome->cause, KS_CAUSE_OFF_SHORTLIST));
}

bool ks_model_equal(const struct ks_model *a, const struct ks_model *b)
{
    return g_str_equal(a->name, b->name) && g_str_equal(a->backend, b->backend) &&
           g_str_equal(a->arch, b->arch) && a->units == b->units;
}

char *ks_pin_difference(const struct ks_pin *pinned, const struct ks_pin *offered)
{
    if (!g_str_equal(pinned->compiler, offered->compiler))
        return g_strdup_printf("the campaign is pinned to the compiler %s, not %s",
                               pinned->compiler, offered->compiler);
    if (!g_str_equal(pinned->flags, offered->flags))
        return g_strdup_printf("the campaign is pinned to the flags [%s], not [%s]", pinned->flags,
                               offered->flags);
    if (!g_str_equal(pinned->headers, offered->headers))
        return g_strdup("the headers in the include folders differ from those that the campaign "
                        "is pinned to");
    return NULL;
}

struct ks_pin ks_pin_intern(const struct ks_pin *pin)
{
    return (struct ks_pin){ks_intern(pin->compiler), ks_intern(pin->flags),
                           ks_intern(pin->headers)};
}

struct ks_artifact ks_artifact_intern(const struct ks_artifact *artifact)
{
    return (struct ks_artifact){ks_intern(artifact->blob), ks_intern(artifact->id),
                                ks_intern(artifact->symbol), artifact->resources};
}
