/* `status`: how far a campaign is, from its coordinator or from its store. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/panel.h"
#include "proto/inquiry.h"
#include "report/status.h"
#include "util/clock.h"
#include "util/terminal.h"

#define WATCH_EVERY_S 1.0
#define PAUSE_FACTOR 9 /* so reading a large store takes a tenth of the time at most */

static int write_stored(const char *folder, FILE *out, struct ks_error *err)
{
    g_autoptr(ks_store) store = ks_store_snapshot(folder, err);

    return store ? ks_report_status(store, out, err) : -1;
}

/* With a key the coordinator is asked, and the store stands in for one that does not answer. */
static int write_status(const char *place, const struct ks_key *key, FILE *out, FILE *notices,
                        struct ks_error *err)
{
    if (!key)
        return write_stored(place, out, err);
    g_autofree char *answer = ks_inquire_status(place, key, err);

    if (answer) {
        ks_terminal_lines(out, "", answer);
        return 0;
    }
    if (err->code == EACCES || !g_file_test(place, G_FILE_TEST_IS_DIR))
        return -1;
    ks_terminal_lines(notices, "ksweep: ", err->text);
    return write_stored(place, out, err);
}

/* For free. NULL on failure. */
static char *status_text(const char *place, const struct ks_key *key, struct ks_error *err)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    if (!out)
        g_error("out of memory");
    int status = write_status(place, key, out, out, err);

    (void)fclose(out);
    if (status < 0)
        g_clear_pointer(&text, free);
    return text;
}

static int watch(const char *place, const struct ks_key *key)
{
    g_auto(ks_panel) panel = {0};
    bool is_folder = !strstr(place, "://");
    struct ks_error err;

    for (;;) {
        /* Asked first, so that the last status is that of the finished store. */
        bool is_last = is_folder && !ks_store_is_claimed(place);
        double start_s = ks_now_s();
        g_autofree char *text = status_text(place, is_last ? NULL : key, &err);

        if (!text && panel.text && err.code == ETIMEDOUT) {
            ks_print_notice("the coordinator has ended, or no longer answers");
            return KS_EXIT_DONE;
        }
        if (!text)
            return ks_complain(&err);
        ks_panel_show(&panel, text);
        if (is_last || ferror(stdout))
            return ks_finish_output(KS_EXIT_DONE);
        g_usleep(
            (gulong)(1e6 * MAX(WATCH_EVERY_S, key ? 0 : PAUSE_FACTOR * (ks_now_s() - start_s))));
    }
}

int ks_status_command(int argc, char **argv)
{
    const char *key_path = NULL;
    bool is_watching = false;
    struct ks_error err;
    struct ks_key key;
    const char *place = ks_parse_arguments(
        argc, argv,
        &(struct ks_usage){
            "DIR|ADDRESS",
            "Show how far a campaign is. With --key it asks the coordinator, and also shows the "
            "ETA,\n"
            "what it waits for, and each worker and device. Without, it reads the store in DIR.",
            "  ksweep status results --watch\n"
            "  ksweep status tcp://head:7411 --key sweep.key\n",
            (const struct ks_flag[]){
                {"key", KS_FLAG_TEXT, &key_path, "KEYFILE", "the coordinator's"},
                {"watch", KS_FLAG_SWITCH, &is_watching, NULL,
                 "keep it up to date until the run ends"},
                {0}}});

    if (!key_path && strstr(place, "://"))
        return ks_complain_of_usage("asking a coordinator needs --key KEYFILE");
    if (key_path && ks_key_load(key_path, &key, &err) < 0)
        return ks_complain(&err);
    if (is_watching)
        return watch(place, key_path ? &key : NULL);
    if (write_status(place, key_path ? &key : NULL, stdout, stderr, &err) < 0)
        return ks_complain(&err);
    return ks_finish_output(KS_EXIT_DONE);
}
