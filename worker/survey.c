#include "worker/survey.h"

static void on_found(void *answer, const struct ks_found *found)
{
    *(struct ks_message **)answer = ks_message_copy(ks_talk_layout(KS_TALK_FOUND), found);
}

struct ks_message *ks_survey(enum ks_backend backend)
{
    static const struct ks_station_events events = {.on_found = on_found};
    struct ks_message *answer = NULL;
    struct ks_error err;
    struct ks_station *station = ks_station_create(backend, -1, &events, &answer, &err);

    if (!station)
        on_found(&answer, &(struct ks_found){.problem = err.text, .broken = true});
    while (!answer)
        g_main_context_iteration(NULL, TRUE);
    ks_station_destroy(station);
    return answer;
}
