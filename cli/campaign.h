/* campaign.h - loading a campaign, with the sources that its `shapes` may name. */
#ifndef KS_CLI_CAMPAIGN_H
#define KS_CLI_CAMPAIGN_H
#include "generator/campaign.h"

/* As ks_campaign_load_with. It prints what the sources have to say. */
struct ks_campaign *ks_load_campaign(const char *path, bool only_spaces, struct ks_error *err);
#endif
