/* bench-cluster KSWEEP campaign|flood [SHAPES] - a real `ksweep coordinator`, with its store on
 * disk, against simulated workers over loopback TCP with CURVE. Fewer SHAPES make a shorter run.
 *
 * The workers share the coordinator's compile cache, so no artifact is transferred. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/cluster/fleet.h"
#include "proto/client.h"
#include "store/store.h"
#include "tests/coordinator/puppet.h"
#include "util/file.h"
#include "util/host.h"

#define START_POLLS 600

static const struct scenario scenarios[] = {
    /* Real times divided by 50: 10 s to compile, 2.5 s to set a shape up, 60 ms for a result and
     * 2.5 s for finals. The coordinator's own times are not scaled, so it has 50 times the load. */
    {"campaign", 8, 8, 16, 3424, 700, 0.2, 0.05, 0.0012, 0.05, true},
    /* Workers that take almost no time, so that the coordinator sets the pace. */
    {"flood", 1000, 1, 4, 10000, 1000, 0.01, 0.01, 0.0001, 0.01},
};

struct run {
    struct scenario scenario;
    struct tally tally;
    struct rusage usage;
    struct ks_store *store;
    int64_t results;
    struct ks_error err;
};

static int start_coordinator(struct run *run, const char *ksweep, GPid *pid)
{
    g_autofree char *family =
        puppet_write_family(".", &(struct puppet_family){"simulated", run->scenario.instances, 1, 1,
                                                         run->scenario.shapes});
    const char *words[] = {ksweep,  "coordinator", family,  "--listen", "tcp://127.0.0.1:0",
                           "--key", "key",         "--out", "out",      NULL};
    g_autoptr(GError) error = NULL;
    int log = open("log", O_WRONLY | O_CREAT | O_CLOEXEC, 0666);

    if (log < 0)
        return ks_fail_errno(&run->err, "cannot write the log");
    g_spawn_async_with_fds(NULL, (char **)words, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, pid,
                           -1, log, log, &error);
    close(log);
    return error ? ks_fail(&run->err, EIO, "%s", error->message) : 0;
}

static int drive(struct run *run, const char *ksweep)
{
    g_autofree char *endpoint = NULL;
    struct ks_key key;
    int status = 0;
    GPid pid;

    if (ks_key_generate("key", &run->err) < 0 || ks_key_load("key", &key, &run->err) < 0 ||
        start_coordinator(run, ksweep, &pid) < 0)
        return -1;
    for (int i = 0; i < START_POLLS && !(endpoint = ks_client_locate("out", &run->err)); i++)
        g_usleep(100000);
    int result = endpoint ? fleet_run(&run->scenario, endpoint, &key, &run->tally, &run->err) : -1;
    if (result < 0)
        kill(pid, SIGKILL);
    wait4(pid, &status, 0, &run->usage);
    return result == 0 && status ? ks_fail(&run->err, EIO, "the coordinator failed") : result;
}

static int count_result(void *run, const struct ks_measurement *result)
{
    ((struct run *)run)->results += result->outcome.status == KS_OK;
    return 0;
}

static int count_ranking(void *data, const struct ks_stored_ranking *ranking)
{
    struct run *run = data;

    return ks_store_each_result(run->store, ranking->id, count_result, run, &run->err);
}

static int count_stored(struct run *run)
{
    g_autoptr(ks_store) store = run->store = ks_store_open("out", &run->err);

    if (!store || ks_store_each_ranking(store, 1, count_ranking, run, &run->err) < 0)
        return -1;
    if (run->results != (int64_t)run->scenario.instances * run->scenario.shapes)
        return ks_fail(&run->err, EIO, "the store has %" PRId64 " results", run->results);
    return 0;
}

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

/* The coordinator commits before it dismisses its workers, so all was on disk by `finished_s`. */
static void print(const struct run *run)
{
    const struct scenario *scenario = &run->scenario;
    const struct tally *tally = &run->tally;
    double whole_s = tally->finished_s - tally->started_s;
    double measuring_s = tally->finished_s - tally->built_s;
    double offered_s = measuring_s * scenario->workers * scenario->devices;

    printf("%s: %d instances, %d shapes, %d GPUs\n", scenario->name, scenario->instances,
           scenario->shapes, scenario->workers * scenario->devices);
    printf("  workers at once      %d\n", tally->most_workers);
    printf("  results on disk      %" PRId64
           " in %.1f s from the first connection: %.0f a second\n",
           run->results, whole_s, (double)run->results / whole_s);
    if (scenario->is_realistic) {
        printf("  GPU utilisation      %.1f%% of the %.1f s after the last build\n",
               100 * tally->useful_s / offered_s, measuring_s);
        printf("                       %.1f%% with repeated work (%.2f set-ups for each shape)\n",
               100 * tally->busy_s / offered_s, (double)tally->set_ups / scenario->shapes);
    }
    printf("  coordinator's peak   %.0f MB, and %.1f s of CPU, with its closing report\n",
           1024e-6 * (double)run->usage.ru_maxrss,
           seconds(run->usage.ru_utime) + seconds(run->usage.ru_stime));
}

int main(int argc, char **argv)
{
    struct run run = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(scenarios); i++)
        if ((argc == 3 || argc == 4) && g_str_equal(argv[2], scenarios[i].name))
            run.scenario = scenarios[i];
    if (argc == 4)
        run.scenario.shapes = (int)CLAMP(strtol(argv[3], NULL, 10), 0, run.scenario.shapes);
    if (!run.scenario.shapes) {
        g_printerr("usage: %s KSWEEP campaign|flood [SHAPES]\n", argv[0]);
        return 2;
    }
    g_autofree char *ksweep = g_canonicalize_filename(argv[1], NULL);
    g_autofree char *folder = g_dir_make_tmp("ksweep-bench-XXXXXX", NULL);
    if (!folder || chdir(folder) < 0) {
        g_printerr("cannot make a folder in %s\n", g_get_tmp_dir());
        return 1;
    }
    g_setenv("XDG_CACHE_HOME", folder, TRUE);
    ks_host_raise_file_limit();

    if (drive(&run, ksweep) < 0 || count_stored(&run) < 0) {
        g_printerr("%s; see %s/log\n", run.err.text, folder);
        return 1;
    }
    print(&run);
    ks_file_remove_tree(folder);
    return 0;
}
