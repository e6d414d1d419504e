#include "cli/campaign.h"

#include "cli/command.h"
#include "workload/shapes/source.h"

static int expand_source(const struct ks_shape_request *request, struct ks_node *shapes,
                         struct ks_error *err)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    int status = ks_source_expand(request, shapes, notes, err);

    ks_print_notices(notes);
    return status;
}

struct ks_campaign *ks_load_campaign(const char *path, bool only_spaces, struct ks_error *err)
{
    return ks_campaign_load_with(path, only_spaces, expand_source, err);
}
