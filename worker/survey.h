/* survey.h - which devices a back end has, asked of a child so that no driver enters our process.
 */
#ifndef KS_SURVEY_H
#define KS_SURVEY_H
#include "worker/measure/station.h"

/* Runs GLib's default main context until the answer is in. The message's body is a struct
 * ks_found; if no child can be started, that is its problem. */
struct ks_message *ks_survey(enum ks_backend backend);
#endif
