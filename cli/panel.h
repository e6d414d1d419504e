/* panel.h - lines on standard output that change: in place on a terminal, and else written again.
 */
#ifndef KS_PANEL_H
#define KS_PANEL_H
#include <glib.h>

/* It starts zeroed. */
typedef struct ks_panel {
    char *text; /* as last shown, or NULL */
    int lines;  /* that it took */
} ks_panel;

/* `text` is whole lines that are safe to show (util/terminal.h). */
void ks_panel_show(ks_panel *panel, const char *text);

void ks_panel_clear(ks_panel *panel);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ks_panel, ks_panel_clear)
#endif
