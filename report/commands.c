#include "report/commands.h"

#include "report/ranked.h"
#include "util/terminal.h"

struct listing {
    struct ks_store *store;
    FILE *out;
    struct ks_error *err;
    bool has_any;
};

static int list_ranking(void *context, const ks_subject *subject)
{
    struct listing *listing = context;
    g_autoptr(ks_ranked) ranked = ks_ranked_load(listing->store, subject, listing->err);

    if (!ranked || !ranked->winner || subject->is_recorded)
        return ranked ? 0 : -1;
    g_autofree char *title = ks_subject_title(subject);
    g_autofree char *winner = ks_ranked_reproduce(ranked, ranked->winner);
    g_autofree char *baseline =
        ranked->baseline ? ks_ranked_reproduce(ranked, ranked->baseline) : NULL;

    ks_terminal_line(listing->out, "%s, on %s", title, subject->model->name);
    ks_terminal_line(listing->out, "  winner:   %s", winner);
    if (baseline)
        ks_terminal_line(listing->out, "  baseline: %s", baseline);
    listing->has_any = true;
    return 0;
}

int ks_report_commands(struct ks_store *store, FILE *out, struct ks_error *err)
{
    g_autoptr(ks_subjects) subjects = ks_subjects_create(store);
    struct listing listing = {store, out, err};
    struct ks_stored_campaign campaign;

    if (ks_store_choose_campaign(store, 0, &campaign, NULL, err) < 0 ||
        ks_subjects_each(subjects, campaign.id, list_ranking, &listing, err) < 0)
        return -1;
    return listing.has_any
               ? 0
               : ks_fail(err, EINVAL,
                         "there is no winner to run; `ksweep report` gives the failures' commands");
}
