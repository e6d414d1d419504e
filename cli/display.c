#include "cli/display.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/command.h"
#include "util/clock.h"

#define BAR_COLUMNS 20
#define FIRST_LOG_S 2.0
#define SLOWEST_LOG_S 60.0

bool ks_is_terminal(int fd)
{
    return isatty(fd) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void ks_display_init(struct ks_display *display, bool with_fleet)
{
    *display = (struct ks_display){.is_terminal = ks_is_terminal(STDERR_FILENO),
                                   .with_fleet = with_fleet,
                                   .started_s = ks_now_s(),
                                   .logged_s = ks_now_s()};
}

void ks_display_clear(struct ks_display *display)
{
    if (display->has_line)
        (void)fputs("\r\033[K", stderr);
    display->has_line = false;
}

static void draw(struct ks_display *display, const struct ks_progress *progress)
{
    g_autoptr(GString) line = g_string_new("[");
    struct winsize window = {0};

    for (int column = 0; column < BAR_COLUMNS; column++)
        g_string_append_c(line, progress->planned && (column + 1) * progress->planned <=
                                                         BAR_COLUMNS * progress->results
                                    ? '#'
                                    : '.');
    g_string_append(line, "] ");
    ks_progress_describe(progress, display->with_fleet, line);
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    /* A line that wrapped could not be taken back. The bar is the first to go. */
    size_t columns = (window.ws_col ? window.ws_col : 80) - 1;
    if (line->len > columns)
        g_string_erase(line, 0, BAR_COLUMNS + 3);
    g_string_truncate(line, columns);
    for (char *at = line->str; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    (void)fprintf(stderr, "\r%s\033[K", line->str);
    display->has_line = true;
}

void ks_display_update(struct ks_display *display, const struct ks_progress *progress)
{
    double now_s = ks_now_s();
    /* Lines thin out as the run grows, so that a night's log stays short. */
    double pause_s = fmin(FIRST_LOG_S + (now_s - display->started_s) / 5, SLOWEST_LOG_S);
    bool is_news = display->with_fleet && *progress->waiting_for &&
                   !g_str_equal(progress->waiting_for, display->waiting_for);

    g_strlcpy(display->waiting_for, progress->waiting_for, sizeof display->waiting_for);
    if (is_news || (!display->is_terminal && now_s - display->logged_s >= pause_s)) {
        g_autoptr(GString) line = g_string_new(NULL);

        ks_progress_describe(progress, display->with_fleet, line);
        ks_display_clear(display);
        ks_print_notice(line->str);
        display->logged_s = now_s;
    }
    if (display->is_terminal && (progress->planned || display->with_fleet))
        draw(display, progress);
}

void ks_display_summary(struct ks_display *display, const struct ks_progress *progress)
{
    g_autoptr(GString) line = g_string_new(NULL);

    g_string_printf(line, "%" PRId64 " of %" PRId64 " results in %.1f s", progress->results,
                    progress->planned, ks_now_s() - display->started_s);
    if (progress->resumed)
        g_string_append_printf(line, " (%" PRId64 " from an earlier run)", progress->resumed);
    g_string_append_printf(line, "; %" PRId64 " compiled", progress->compiled);
    if (progress->compiled)
        g_string_append_printf(line, " (%.1f CPU-s in %.1f s)", progress->compile_s,
                               progress->building_s);
    g_string_append_printf(line, ", %" PRId64 " from the cache",
                           progress->built - progress->compiled);
    ks_display_clear(display);
    ks_print_notice(line->str);
}
