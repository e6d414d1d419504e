/* `status`: how far a campaign is, from its coordinator or from its store. */
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "proto/client.h"
#include "report/status.h"
#include "util/terminal.h"

#define ANSWER_WAIT_MS 5000

struct inquiry {
    bool has_ended;
    char *answer;
    struct ks_error *err;
};

static void on_message(void *data, const struct ks_message *message)
{
    struct inquiry *inquiry = data;

    if (message->kind == KS_STATUS && !inquiry->has_ended) {
        inquiry->answer = g_strdup(((const struct ks_note *)message->body)->text);
        inquiry->has_ended = true;
    }
}

static void on_trouble(void *data, const struct ks_error *err)
{
    struct inquiry *inquiry = data;

    *inquiry->err = *err;
    inquiry->has_ended = true;
}

static gboolean give_up(void *inquiry)
{
    ((struct inquiry *)inquiry)->has_ended = true;
    return G_SOURCE_CONTINUE;
}

static char *ask_coordinator(const char *place, const struct ks_key *key, struct ks_error *err)
{
    static const struct ks_client_events events = {on_message, on_trouble};
    g_autofree char *endpoint = ks_client_locate(place, err);
    struct inquiry inquiry = {.err = err};

    if (!endpoint)
        return NULL;
    void *context = ks_client_context_create();
    struct ks_client *client = ks_client_connect(context, endpoint, key, &events, &inquiry, err);
    if (client) {
        guint timer = g_timeout_add(ANSWER_WAIT_MS, give_up, &inquiry);

        ks_error_set(err, ETIMEDOUT, "no coordinator answers at %s", endpoint);
        ks_client_send(client, KS_ASK_STATUS, &(struct ks_note){0});
        while (!inquiry.has_ended)
            g_main_context_iteration(NULL, TRUE);
        g_source_remove(timer);
    }
    ks_client_destroy(client, false);
    ks_client_context_destroy(context);
    return inquiry.answer;
}

static int print_stored(const char *folder)
{
    struct ks_error err;
    g_autoptr(ks_store) store = ks_store_snapshot(folder, &err);

    if (!store || ks_report_status(store, stdout, &err) < 0)
        return ks_complain(&err);
    return ks_finish_output(KS_EXIT_DONE);
}

int ks_status_command(int argc, char **argv)
{
    const char *key_path = NULL;
    struct ks_error err;
    struct ks_key key;
    const char *place = ks_parse_arguments(
        argc, argv,
        &(struct ks_usage){
            "DIR|ADDRESS",
            "Show how far a campaign is. With --key it asks the coordinator, and also shows the "
            "ETA,\n"
            "what it waits for, and each worker and device. Without, it reads the store in DIR.",
            "  ksweep status results\n"
            "  ksweep status tcp://head:7411 --key sweep.key\n",
            (const struct ks_flag[]){
                {"key", KS_FLAG_TEXT, &key_path, "KEYFILE", "the coordinator's"}, {0}}});

    if (!key_path && !strstr(place, "://"))
        return print_stored(place);
    if (!key_path)
        ks_error_set(&err, EINVAL, "asking a coordinator needs --key KEYFILE");
    if (!key_path || ks_key_load(key_path, &key, &err) < 0)
        return ks_complain(&err);
    g_autofree char *answer = ask_coordinator(place, &key, &err);
    if (answer) {
        ks_terminal_lines(stdout, "", answer);
        return ks_finish_output(KS_EXIT_DONE);
    }
    if (err.code == EACCES || !g_file_test(place, G_FILE_TEST_IS_DIR))
        return ks_complain(&err);
    ks_print_notice(err.text);
    return print_stored(place);
}
