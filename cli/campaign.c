#include "cli/campaign.h"

#include "cli/command.h"
#include "workload/profile/operation.h"
#include "workload/profile/profile.h"
#include "workload/shapes/notes.h"
#include "workload/shapes/source.h"

static void offer_hotspot(struct ks_intake *intake, const struct ks_hotspot *hotspot)
{
    const struct ks_operation *operation = &hotspot->operation;
    struct ks_offer offer = {operation->type->family, (double)hotspot->calls};

    for (size_t i = 0; i < operation->type->trait_count; i++)
        ks_offer_add(&offer, operation->type->traits[i].name, ks_operation_value(operation, i),
                     !ks_operation_needs(operation, i));
    if (operation->dtype)
        ks_offer_add(&offer, "dtype", ks_value_string(operation->dtype->name), false);
    ks_intake_offer(intake, &offer);
}

static int read_profile(struct ks_intake *intake, const char *path, struct ks_error *err)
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

static int expand_source(const struct ks_shape_request *request, struct ks_node *shapes,
                         struct ks_error *err)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    int status = ks_source_expand(request, shapes, read_profile, notes, err);

    for (guint i = 0; i < notes->len; i++)
        ks_print_notice(notes->pdata[i]);
    return status;
}

struct ks_campaign *ks_load_campaign(const char *path, bool only_spaces, struct ks_error *err)
{
    return ks_campaign_load_with(path, only_spaces, expand_source, err);
}
