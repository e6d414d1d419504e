/* deploy/slurm/ksweep.sbatch under a real Slurm, which slurm.sh runs. */
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/program.h"
#include "util/file.h"
#include "util/intern.h"

#define HERE KS_TEST_ROOT "/tests/deploy"
#define SCRIPT (KS_TEST_ROOT "/deploy/slurm/ksweep.sbatch")

static struct test_program *cluster;
static const char *obstacle; /* why there is no cluster */

struct job {
    const char *id, *log_path;
};

static struct test_program *start_on_head(const char *const *words)
{
    g_autoptr(GPtrArray) line = g_ptr_array_new();
    const char *const entry[] = {"nsenter", test_format("--target=%d", cluster->pid), "--net",
                                 test_format("--pid=/proc/%d/ns/pid_for_children", cluster->pid),
                                 "--mount", "--uts",
                                 /* Entering a mount namespace would leave a chroot. */
                                 "--root", "--wd"};

    for (size_t i = 0; i < G_N_ELEMENTS(entry); i++)
        g_ptr_array_add(line, (char *)entry[i]);
    do
        g_ptr_array_add(line, (char *)*words);
    while (*words++);
    return test_start_argv((const char *const *)line->pdata);
}

#define on_head(...) start_on_head((const char *const[]){__VA_ARGS__, NULL})
#define slurm(...) test_out(assert_exits(on_head(__VA_ARGS__), 0))

static const char *text_of(const char *path)
{
    g_autofree char *text = ks_file_read(path, 1 << 24, NULL, NULL);

    return ks_intern(text ? text : "");
}

static struct job submitted(const char *answer)
{
    const char *id = test_format("%.*s", (int)strcspn(answer, "\n"), answer);

    return (struct job){id, test_format("%s/job-%s.log", test_root(), id)};
}

#define submit(...)                                                                              \
    submitted(slurm("sbatch", "--parsable", test_format("--output=%s/job-%%j.log", test_root()), \
                    __VA_ARGS__))

static const char *log_of(struct job job)
{
    return text_of(job.log_path);
}

static bool has_state(struct job job, const char *states)
{
    g_usleep(100000);
    return *slurm("squeue", "--noheader", "--jobs", job.id, "--states", states);
}

static void assert_ends(struct job job, int status)
{
    test_until(has_state(job, "COMPLETED,FAILED,TIMEOUT,CANCELLED,NODE_FAIL,PREEMPTED"));
    const char *facts = slurm("scontrol", "show", "job", job.id);

    if (!strstr(facts, test_format(" ExitCode=%d:0", status)) ||
        !strstr(facts, status ? "JobState=FAILED" : "JobState=COMPLETED"))
        fail_msg("the job did not end with status %d:\n%s%s", status, facts, log_of(job));
}

/* A campaign of twice this many instances. */
static const char *naps(int copies)
{
    return test_write(test_folder(), "naps.yaml",
                      test_format("family: '" HERE "/families/nap.yaml'\n"
                                  "parameters: {copy: {min: 1, max: %d}}\n",
                                  copies));
}

static const char *new_out(void)
{
    return test_format("%s/it's $out *", test_folder());
}

static int results_in(const char *out)
{
    g_usleep(100000);
    return (int)test_number(test_report(out), "counts/ok");
}

static cJSON *written_report(const char *out)
{
    assert_contains(text_of(test_format("%s/report.txt", out)), "nap: n=64");
    return cJSON_Parse(text_of(test_format("%s/report.json", out)));
}

static int results_by(const cJSON *report, const char *worker_prefix)
{
    const cJSON *result;
    int count = 0;

    cJSON_ArrayForEach(result, test_json(report, "rankings/0/results"))
        count += g_str_has_prefix(test_text(result, "worker"), worker_prefix);
    return count;
}

static void assert_whole(const cJSON *report, int instances)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    const cJSON *result;

    assert_int_equal(cJSON_GetArraySize(test_json(report, "rankings")), 1);
    assert_string_equal(test_text(report, "rankings/0/state"), "final");
    cJSON_ArrayForEach(result, test_json(report, "rankings/0/results")) {
        assert_string_equal(test_text(result, "status"), "ok");
        assert_true(g_hash_table_add(names, (char *)test_text(result, "name")));
    }
    assert_int_equal(g_hash_table_size(names), instances);
}

static void need_cluster(void)
{
    if (obstacle) {
        print_message("skipped: %s\n", obstacle);
        skip();
    }
}

/* A job of higher priority takes node1 from the campaign, which goes on at node2. */
static void test_campaign_moves_to_another_host(void **state)
{
    const int copies = 60;

    need_cluster();
    const char *out = new_out(), *address = test_format("%s/address", out);
    struct job job = submit("--exclude=node2", SCRIPT, "lead", naps(copies), out);

    test_until(results_in(out) >= 10);
    submit("--partition=urgent", "--nodelist=node1", "--exclusive", "--wrap=true");
    test_until(strstr(log_of(job), "srun: error: node1: task 0: Exited"));
    /* The job has lost its workers, and must last all the same if it is to be requeued. */
    g_usleep(2 * G_USEC_PER_SEC);
    assert_true(has_state(job, "RUNNING"));
    struct test_program *outsider =
        on_head((KSWEEP), "worker", out, "--key", test_format("%s/key", out), "--device", "cpu",
                "--name", "outsider");
    test_wait_for(outsider, "connected to tcp://node1:");

    /* As Slurm would at the end of the grace time. */
    slurm("scontrol", "requeue", job.id);
    test_until(has_state(job, "PENDING"));
    const cJSON *earlier = test_report(out);
    int kept = (int)test_number(earlier, "counts/ok");
    assert_in_range(kept, 10, 2 * copies - 1);
    assert_contains(log_of(job), "stopped; the results so far are stored");
    assert_contains(text_of(address), "tcp://node1:");
    assert_string_equal(text_of(test_format("%s/report.txt", out)), "");

    slurm("scontrol", "update", test_format("JobId=%s", job.id), "ExcNodeList=node1",
          "StartTime=now");
    assert_ends(job, 0);
    assert_contains(text_of(address), "tcp://node2:");
    assert_contains(log_of(job), ", run 2\n");
    assert_contains(log_of(job), test_format("(%d from an earlier run)", kept));
    assert_contains(test_err(assert_exits(outsider, 0)), "connected to tcp://node2:");
    cJSON *report = written_report(out);
    assert_whole(report, 2 * copies);
    assert_true(results_by(report, "node2:") > 0);
    assert_true(results_by(report, "outsider") > results_by(earlier, "outsider"));
    cJSON_Delete(report);
}

/* The GPUs are not real, so the workers are told to use the CPU. */
static void test_tasks_get_their_gpus_and_a_builder_joins(void **state)
{
    struct stat key;

    need_cluster();
    const char *out = new_out();
    struct job builder =
        submit("--nodelist=node2", "--cpus-per-task=3", SCRIPT, "join", out, "--device", "none");
    test_until(strstr(log_of(builder), "spy:"));
    struct job job =
        submit("--nodelist=node1", "--ntasks=2", "--gpus-per-task=1", "--cpus-per-task=2", SCRIPT,
               "lead", naps(2), out, "--seed", "7", "--", "--device", "cpu", "--jobs", "0");

    assert_ends(job, 0);
    assert_ends(builder, 0);
    for (int task = 0; task < 2; task++)
        assert_contains(
            log_of(job),
            test_format("%d: spy: rocr=%d hip=0 cuda=%d --device gpu --jobs 2 ", task, task, task));
    assert_contains(log_of(builder), "spy: rocr= hip= cuda= --device cpu --jobs 3 ");
    assert_int_equal(stat(test_format("%s/key", out), &key), 0);
    assert_int_equal(key.st_mode & 0777, 0600);
    cJSON *report = written_report(out);
    assert_whole(report, 4);
    assert_int_equal(test_number(report, "campaign/seed"), 7);
    cJSON_Delete(report);
}

static void test_finals_and_report_come_before_the_wall_time(void **state)
{
    const int copies = 500;

    need_cluster();
    const char *out = new_out();
    struct job job = submit("--time=1-00:01:00", "--export=ALL,KSWEEP_MARGIN=86440", SCRIPT, "lead",
                            naps(copies), out);

    assert_ends(job, 0);
    assert_true(g_regex_match_simple("for at most (1?[0-9]|20) s", log_of(job), 0, 0));
    assert_contains(log_of(job), "the time limit was reached");
    cJSON *report = written_report(out);
    assert_in_range(test_number(report, "counts/ok"), 2, 2 * copies - 1);
    assert_true(cJSON_IsTrue(test_json(report, "rankings/0/results/0/finalist")));
    cJSON_Delete(report);
}

static void test_job_without_usable_gpus_ends(void **state)
{
    need_cluster();
    const char *out = new_out();
    struct job job =
        submit("--time=20", "--gpus=2", "--exclusive",
               "--export=ALL,KSWEEP_HIP=/none,KSWEEP_CUDA=/none", SCRIPT, "lead", naps(1), out);

    assert_ends(job, 1);
    assert_true(g_regex_match_simple("for at most 11[0-4][0-9] s", log_of(job), 0, 0));
    assert_contains(log_of(job), "spy: rocr=0,1 hip=0,1 cuda=0,1 ");
    assert_contains(log_of(job), "--jobs 4 ");
    assert_contains(log_of(job), "no GPU to run on");
    assert_contains(log_of(job), "this job has no workers left");
}

static void test_bad_campaign_ends_the_job(void **state)
{
    need_cluster();
    struct job job = submit(SCRIPT, "lead", "/none/missing.yaml", new_out());

    assert_ends(job, 2);
    assert_contains(log_of(job), "missing.yaml");
}

static void test_bad_usage(void **state)
{
    const char *out = new_out();

    assert_contains(
        test_err(assert_exits(test_start("SLURM_JOB_ID=1", "bash", SCRIPT, "lead", out), 2)),
        "usage:");
    assert_contains(
        test_err(assert_exits(
            test_start("SLURM_JOB_ID=1", "KSWEEP=/none", "bash", SCRIPT, "join", out), 2)),
        "cannot find /none");
    assert_contains(
        test_err(assert_exits(
            test_start("SLURM_JOB_ID=1", "KSWEEP_MARGIN=5m", "bash", SCRIPT, "join", out), 2)),
        "whole seconds");
    assert_int_equal(access(out, F_OK), -1);
}

static const char *find_obstacle(void)
{
    static const char *const programs[] = {"slurmctld", "slurmd", "sbatch", "munged", "ip"};

    if (geteuid() != 0)
        return "Slurm needs root";
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
        g_autofree char *path = g_find_program_in_path(programs[i]);

        if (!path)
            return test_format("%s is not installed", programs[i]);
    }
    if (test_run("unshare", "--net", "--pid", "--fork", "--mount-proc", "true")->status != 0)
        return "namespaces cannot be made here";
    return NULL;
}

static int start_cluster(void **state)
{
    const char *folder = test_folder();

    g_setenv("KSWEEP", HERE "/spy.sh", TRUE);
    g_setenv("SPY_ON", KSWEEP, TRUE);
    g_setenv("SLURM_CONF", test_format("%s/slurm.conf", folder), TRUE);
    g_setenv("TMPDIR", test_folder(), TRUE);
    g_unsetenv("CUDA_VISIBLE_DEVICES");
    g_unsetenv("ROCR_VISIBLE_DEVICES");
    g_unsetenv("HIP_VISIBLE_DEVICES");
    if (!(obstacle = find_obstacle())) {
        cluster = test_start(HERE "/slurm.sh", folder);
        test_wait_for(cluster, "the cluster is ready");
    }
    return 0;
}

/* So that the jobs of a failed test do not hold up the next. */
static int cancel_jobs(void **state)
{
    if (cluster)
        slurm("scancel", "--user=root");
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(test_campaign_moves_to_another_host, cancel_jobs),
        cmocka_unit_test_teardown(test_tasks_get_their_gpus_and_a_builder_joins, cancel_jobs),
        cmocka_unit_test_teardown(test_finals_and_report_come_before_the_wall_time, cancel_jobs),
        cmocka_unit_test_teardown(test_job_without_usable_gpus_ends, cancel_jobs),
        cmocka_unit_test_teardown(test_bad_campaign_ends_the_job, cancel_jobs),
        cmocka_unit_test(test_bad_usage),
    };

    return cmocka_run_group_tests(tests, start_cluster, NULL);
}
