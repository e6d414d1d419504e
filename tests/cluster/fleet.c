#include "tests/cluster/fleet.h"

#include <signal.h>
#include <sqlite3.h>
#include <string.h>
#include <unistd.h>

#include "util/file.h"
#include "util/intern.h"

#define FAMILY KS_TEST_ROOT "/tests/cluster/family"
#define WRONG_STEP 1
#define WINNING_STEP 2

static GSList *started;

void fleet_prepare(struct fleet *fleet)
{
    fleet->home = test_folder();
    fleet->key = test_format("%s/key", fleet->home);
    fleet->out = test_format("%s/out", fleet->home);
    fleet->campaign = test_write(
        fleet->home, "campaign.yaml",
        test_format("family: " FAMILY "/ladder.yaml\nparameters: {step: {min: 0, max: %d}, %s}\n"
                    "shapes: [{n: [64%s%s]}]\n",
                    fleet->steps - 1, fleet->parameters ? fleet->parameters : "",
                    fleet->shapes > 1 ? ", 65" : "", fleet->shapes > 2 ? ", 66" : ""));
    assert_exits(ksweep_start("keygen", fleet->key), 0);
}

/* Run ksweep as if on a host of its own, whose files are in `home`. */
static struct test_program *start_on(const char *host, const char *home, const char *compiler,
                                     const char *const *arguments)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    g_strv_builder_add_many(builder, test_format("NODE_HOME=%s", home),
                            test_format("XDG_CACHE_HOME=%s", home), test_format("TMPDIR=%s", home),
                            test_format("KSWEEP_LOCK_DIR=%s", home), "CC=" FAMILY "/cc.sh",
                            test_format("NODE_COMPILER=%s", compiler ? compiler : ""), NULL);
    if (host)
        g_strv_builder_add_many(builder, "ip", "netns", "exec", host, NULL);
    g_strv_builder_add_many(builder, "sh", "-c", "export NODE_PID=$$; exec \"$@\"", "sh", KSWEEP,
                            NULL);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    started = g_slist_prepend(started, test_start_argv((const char *const *)words));
    return started->data;
}

void fleet_lead(struct fleet *fleet, const char *listen)
{
    fleet->coordinator =
        start_on(fleet->host, fleet->home, NULL,
                 (const char *[]){"coordinator", fleet->campaign, "--listen", listen, "--key",
                                  fleet->key, "--out", fleet->out, "--timeout", "10m", "--lease",
                                  fleet->lease ? fleet->lease : "10m",
                                  fleet->http ? "--http" : NULL, fleet->http, NULL});
    test_wait_for(fleet->coordinator, "listening at");
    g_autofree char *text = ks_file_read(test_format("%s/address", fleet->out), 1024, NULL, NULL);
    assert_non_null(text);
    fleet->address = ks_intern(g_strchomp(text));
}

void fleet_start(const struct fleet *fleet, struct node *node)
{
    if (!node->home)
        node->home = test_folder();
    unlink(test_format("%s/held", node->home));
    if (node->gate)
        test_write(node->home, node->gate, "");
    node->program = start_on(
        node->host, node->home, node->compiler,
        (const char *[]){"worker", node->place ? node->place : fleet->address, "--key",
                         node->key ? node->key : fleet->key, "--name", node->name, "--device",
                         node->measures ? "cpu" : "none", "--jobs", node->builds ? "1" : "0",
                         node->wait ? "--wait" : NULL, node->wait, NULL});
}

void fleet_hear(const struct fleet *fleet, const struct node *node, const char *news)
{
    test_wait_for(fleet->coordinator, test_format("worker %s %s", node->name, news));
}

void fleet_stop(const struct fleet *fleet, const struct node *node)
{
    kill(node->program->pid, SIGTERM);
    test_wait(node->program);
    fleet_hear(fleet, node, "left");
}

void node_await_gate(const struct node *node)
{
    const char *sign = test_format("%s/held", node->home);

    test_until(access(sign, F_OK) == 0 || test_has_ended(node->program));
    if (node->program->has_ended)
        fail_msg("%s has ended:\n%s", node->name, test_err(node->program));
}

void node_open_gate(const struct node *node)
{
    assert_int_equal(unlink(test_format("%s/%s", node->home, node->gate)), 0);
}

void kill_family(struct test_program *program)
{
    if (!test_has_ended(program))
        kill(program->pid, SIGKILL);
    test_signal_family(program, NULL, SIGKILL);
    test_wait(program);
}

char **node_compiled(const struct node *node)
{
    g_autofree char *text =
        ks_file_read(test_format("%s/compiled", node->home), 1 << 20, NULL, NULL);

    return g_strsplit(text ? g_strchomp(text) : "", "\n", -1);
}

int fleet_results_of(const struct fleet *fleet, const char *worker)
{
    const cJSON *report = test_report(fleet->out), *ranking, *result;
    int count = 0;

    cJSON_ArrayForEach(ranking, test_json(report, "rankings")) {
        cJSON_ArrayForEach(result, test_json(ranking, "results"))
            count += !worker || g_str_equal(test_text(result, "worker"), worker);
    }
    return count;
}

int fleet_results(const struct fleet *fleet)
{
    return fleet_results_of(fleet, NULL);
}

/* A report shows only each instance's latest measurement, and would hide a second one. */
static int count_heats(const struct fleet *fleet)
{
    sqlite3_stmt *query = NULL;
    sqlite3 *store = NULL;

    assert_int_equal(sqlite3_open(test_format("%s/ksweep.db", fleet->out), &store), SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(store, "SELECT count(*) FROM measurements WHERE finals = 0",
                                        -1, &query, NULL),
                     SQLITE_OK);
    assert_int_equal(sqlite3_step(query), SQLITE_ROW);
    int count = sqlite3_column_int(query, 0);
    sqlite3_finalize(query);
    sqlite3_close(store);
    return count;
}

const cJSON *fleet_assert_complete(const struct fleet *fleet, int excused)
{
    assert_exits(fleet->coordinator, 0);
    const cJSON *report = test_report(fleet->out), *ranking;
    int rankings = fleet->shapes * (1 + fleet->more_models);

    assert_int_equal(cJSON_GetArraySize(test_json(report, "rankings")), rankings);
    cJSON_ArrayForEach(ranking, test_json(report, "rankings")) {
        assert_string_equal(test_text(ranking, "state"), "final");
        assert_int_equal(cJSON_GetArraySize(test_json(ranking, "results")), fleet->steps);
        assert_int_equal(test_number(test_result(ranking, "step", WINNING_STEP), "rank"), 1);
        for (int step = 0; step < fleet->steps; step++)
            if (step != excused)
                assert_string_equal(test_text(test_result(ranking, "step", step), "status"),
                                    step == WRONG_STEP ? "wrong" : "ok");
    }
    assert_int_equal(count_heats(fleet), fleet->steps * rankings);
    return report;
}

int fleet_end(void **state)
{
    g_slist_free_full(g_steal_pointer(&started), (GDestroyNotify)kill_family);
    return 0;
}
