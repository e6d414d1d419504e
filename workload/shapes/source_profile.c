/* A profile's hotspots as a source of shapes, each weighted by its calls. */
#include "workload/profile/operation.h"
#include "workload/profile/profile.h"
#include "workload/shapes/notes.h"
#include "workload/shapes/source.h"

static void offer_hotspot(struct ks_intake *intake, const struct ks_hotspot *hotspot)
{
    const struct ks_operation *operation = &hotspot->operation;
    struct ks_shape_offer offer = {operation->type->family, (double)hotspot->calls};

    for (size_t i = 0; i < operation->type->trait_count; i++)
        ks_offer_add(&offer, operation->type->traits[i].name, ks_operation_value(operation, i),
                     !ks_operation_needs(operation, i));
    if (operation->dtype)
        ks_offer_add(&offer, "dtype", ks_value_string(operation->dtype->name), false);
    ks_intake_offer(intake, &offer);
}

int ks_source_read_profile(struct ks_intake *intake, const char *path, struct ks_error *err)
{
    g_autoptr(ks_profile) profile = ks_profile_read(path, err);

    if (!profile)
        return -1;
    for (guint i = 0; i < profile->hotspots->len; i++) {
        const struct ks_hotspot *hotspot = profile->hotspots->pdata[i];

        if (ks_operation_has_shape(&hotspot->operation))
            offer_hotspot(intake, hotspot);
        else if (hotspot->operation.type)
            ks_note(intake->notes, "%s has no shape for some operators; see `ksweep profile`",
                    path);
    }
    return 0;
}
