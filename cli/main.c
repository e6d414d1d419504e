#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "export/sources.h"
#include "live/press.h"
#include "util/cache_size.h"
#include "util/host.h"
#include "util/spelling.h"
#include "worker/compile/pool.h"
#include "worker/local.h"
#include "worker/measure/runner.h"

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary; /* NULL keeps it out of the help */
    bool fills_cache;
    const char *heading; /* of the group that it opens in the help */
} commands[] = {
    {"profile", ks_profile_command, "rank the operators and kernels in a profile",
     .heading = "Find what to tune"},
    {"extract", ks_extract_command, "write a campaign that tunes a profile's hot operators"},
    {"shapes", ks_shapes_command, "list the shapes of a model, a log or a grid"},

    {"run", ks_run_command, "sweep a campaign on this machine and print the rankings", true,
     "Tune"},
    {"list", ks_list_command, "list or count a campaign's instances"},
    {"build", ks_build_command, "compile a campaign into the cache, with no GPU", true},
    {"status", ks_status_command, "show how far a campaign is"},

    {"report", ks_report_command, "print the rankings as text, JSON, CSV, T4 or a page",
     .heading = "Use the results"},
    {"compare", ks_compare_command, "show what got faster, slower or broken between two runs"},
    {"export", ks_export_command, "write the winners as a C library or a table"},
    {"reproduce", ks_reproduce_command, "write out one row's sources, and run it alone", true},
    {KS_RTC_COMMAND, ks_rtc_command},

    {"keygen", ks_keygen_command, "make the key that a cluster's nodes share",
     .heading = "Tune on a cluster"},
    {"coordinator", ks_coordinator_command, "lead a campaign for workers on other nodes", true},
    {"worker", ks_worker_command, "build and measure for a coordinator", true},

    {"doctor", ks_doctor_command, "show the devices and compilers found, or run a self-test",
     .heading = "Check this machine"},
    {"cache", ks_cache_command, "show or clear the compile cache"},

    {"ck-gemm", ks_ck_gemm_command, "list or write its GEMM instances",
     .heading = "Stand in for Composable Kernel's generators"},
    {"ck-fmha", ks_ck_fmha_command, "list or write its attention instances"},
};

/* The parts that ksweep starts by itself, as children. */
static const struct role {
    const char *name;
    int (*run)(void);
} roles[] = {
    {KS_LOCAL_WORKER_ROLE, ks_local_worker_main},
    {KS_COMPILER_ROLE, ks_compiler_main},
    {KS_RUNNER_ROLE, ks_runner_main},
    {KS_PRESS_ROLE, ks_press_main},
};

static void print_help(FILE *out)
{
    (void)fputs("Usage: ksweep COMMAND [ARGUMENTS]\n\n"
                "Finds the fastest correct instance of a GPU or CPU kernel, on one machine or a "
                "cluster.\n",
                out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (commands[i].heading)
            (void)fprintf(out, "\n%s:\n", commands[i].heading);
        if (commands[i].summary)
            (void)fprintf(out, "  %-12s %s\n", commands[i].name, commands[i].summary);
    }
    (void)fputs(
        "\nExamples:\n"
        "  ksweep run examples/gemm.yaml --out results\n"
        "  ksweep report results --format html > results.html\n"
        "  ksweep export results --out tuned\n\n"
        "`ksweep COMMAND --help` has each command's options; `ksweep --version` the version.\n"
        "Exit status: 0 done, 1 failed or a shape has no winner, 2 bad usage or input.\n",
        out);
}

/* Started with a standard descriptor closed, we would print into whichever file took its number. */
static void occupy_standard_descriptors(void)
{
    for (int fd = 0; fd <= 2; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
}

static int run_command(const struct command *command, int argc, char **argv)
{
    int64_t limit_bytes = 0;
    struct ks_error err;

    if (command->fills_cache && ks_cache_limit(&limit_bytes, &err) < 0)
        return ks_complain(&err);
    int status = command->run(argc, argv);
    /* Afterwards, so that a campaign larger than the limit still compiles each unit once. */
    if (command->fills_cache && status <= KS_EXIT_FAILED)
        ks_cache_trim_if_due(limit_bytes);
    return status;
}

static int refuse_command(const char *name)
{
    struct ks_spelling spelling = {name};

    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (commands[i].summary)
            ks_spelling_offer(&spelling, commands[i].name);
    if (spelling.nearest)
        return ks_complain_of_usage("unknown command '%s'; did you mean '%s'?", name,
                                    spelling.nearest);
    return ks_complain_of_usage("unknown command '%s'; see `ksweep --help`", name);
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";

    occupy_standard_descriptors();
    (void)signal(SIGXFSZ, SIG_IGN); /* a file size limit is then an error like a full disk */
    (void)signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++)
        if (strcmp(name, roles[i].name) == 0)
            return roles[i].run();
    ks_host_raise_file_limit();
    if (argc == 3 && strcmp(name, "help") == 0) {
        name = argv[1] = argv[2];
        argv[2] = "--help";
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (strcmp(name, commands[i].name) == 0)
            return run_command(&commands[i], argc - 1, argv + 1);
    if (strcmp(name, "--version") == 0) {
        puts("ksweep " KS_VERSION);
        return ks_finish_output(KS_EXIT_DONE);
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_help(stdout);
        return ks_finish_output(KS_EXIT_DONE);
    }
    if (argc < 2) {
        print_help(stderr);
        return KS_EXIT_USAGE;
    }
    return refuse_command(name);
}
