/* lead.h - what `run` and `coordinator` have in common: a campaign, its store and a coordinator,
 * from the flags to the closing report. */
#ifndef KS_LEAD_H
#define KS_LEAD_H
#include "cli/command.h"
#include "cli/display.h"
#include "coordinator/coordinator.h"
#include "live/live.h"
#include "replay/recording.h"

struct ks_lead {
    const char *out, *from, *http;
    int64_t top;
    struct ks_flag flags[9];
    struct ks_coordinator_options options;
    struct ks_campaign *campaign;
    struct ks_recording *earlier; /* read from `from` */
    struct ks_coordinator *coordinator;
    struct ks_live *live; /* if `http` is set */
    struct ks_display display;
    int signal_number; /* that asked us to stop, or 0 */
    bool has_failed;   /* the command sets this, and `failure`, to end the campaign */
    struct ks_error failure;
    guint sources[3];
};

/* Set the defaults, and `flags` to the table that changes them. */
void ks_lead_init(struct ks_lead *lead);

/* Read the campaign, and see that it can be run. */
int ks_lead_load(struct ks_lead *lead, const char *path, struct ks_error *err);

/* Read what --from names, if anything. ks_lead_load does this too. */
int ks_lead_load_earlier(struct ks_lead *lead, struct ks_error *err);

/* Open the store and listen, as `options` say. */
int ks_lead_open(struct ks_lead *lead, struct ks_error *err);

void ks_lead_say(void *lead, const char *text);

/* Run the main context until the campaign is done or has failed, or a signal comes. */
void ks_lead_drive(struct ks_lead *lead);

/* Commit, then print the report or the reason that there is none. Returns the exit status. */
int ks_lead_conclude(struct ks_lead *lead);

/* Print the store's report. Returns the exit status. */
int ks_lead_report(struct ks_lead *lead);

void ks_lead_clear(struct ks_lead *lead);
typedef struct ks_lead ks_lead;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ks_lead, ks_lead_clear)
#endif
