/* display.h - progress on standard error: one changing line on a terminal, plain lines in a log. */
#ifndef KS_DISPLAY_H
#define KS_DISPLAY_H
#include "coordinator/scheduler.h"

struct ks_display {
    bool is_terminal, with_fleet, has_line;
    double started_s, logged_s;
    char waiting_for[512]; /* as last logged */
};

/* Whether what is written there can be written over. */
bool ks_is_terminal(int fd);

void ks_display_init(struct ks_display *display, bool with_fleet);

/* Call a few times a second. */
void ks_display_update(struct ks_display *display, const struct ks_progress *progress);

/* Remove the changing line, so that something else can be printed. */
void ks_display_clear(struct ks_display *display);

/* The closing line: what was done, and how well the cores were used. */
void ks_display_summary(struct ks_display *display, const struct ks_progress *progress);
#endif
