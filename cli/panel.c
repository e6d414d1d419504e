#include "cli/panel.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/display.h"
#include "util/terminal.h"

#define USUAL_ROWS 24
#define USUAL_COLUMNS 80

/* What has scrolled off the screen cannot be written over, so the text is cut to fit it. */
static void draw(ks_panel *panel, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GString) screen = g_string_new(NULL);
    int count = (int)g_strv_length(lines) - 1;
    struct winsize window = {0};

    ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
    int columns = window.ws_col ? window.ws_col : USUAL_COLUMNS;
    int room = (window.ws_row ? window.ws_row : USUAL_ROWS) - 2;

    if (panel->lines)
        g_string_printf(screen, "\r\033[%dA\033[J", panel->lines);
    panel->lines = 0;
    for (int i = 0; i < count; i++) {
        gsize start = screen->len;
        int rows = 1 + (MAX(ks_terminal_append(screen, lines[i]), 1) - 1) / columns;

        if (panel->lines + rows > room) {
            g_string_append_printf(g_string_truncate(screen, start), "... and %d more\n",
                                   count - i);
            panel->lines++;
            break;
        }
        g_string_append_c(screen, '\n');
        panel->lines += rows;
    }
    (void)fputs(screen->str, stdout);
}

void ks_panel_show(ks_panel *panel, const char *text)
{
    if (g_strcmp0(text, panel->text) == 0)
        return;
    if (ks_is_terminal(STDOUT_FILENO))
        draw(panel, text);
    else
        (void)printf("%s%s", panel->text ? "\n" : "", text);
    (void)fflush(stdout);
    g_free(panel->text);
    panel->text = g_strdup(text);
}

void ks_panel_clear(ks_panel *panel)
{
    g_clear_pointer(&panel->text, g_free);
}
