/* `worker`: build and measure for a coordinator elsewhere. */
#include "worker/worker.h"

#include <unistd.h>

#include "cli/command.h"
#include "proto/message.h"

int ks_worker_command(int argc, char **argv)
{
    g_autofree char *name = g_strdup_printf("%s:%d", g_get_host_name(), getpid());
    struct ks_worker_options options = {.name = name, .patience_s = 600, .say = ks_print_notice};
    const char *key_path = NULL, *device = NULL;
    int64_t jobs = ks_usual_jobs();
    struct ks_error err;

    options.place = ks_parse_arguments(
        argc, argv,
        &(struct ks_usage){
            "ADDRESS",
            "Build and measure for a coordinator until its campaign ends. ADDRESS is "
            "tcp://HOST:PORT,\n"
            "or the coordinator's --out folder or its address file, which is read again if it "
            "moves.",
            "  ksweep worker tcp://head:7411 --key sweep.key\n"
            "  ksweep worker /shared/results --key sweep.key --device none\n",
            (const struct ks_flag[]){
                {"key", KS_FLAG_TEXT, &key_path, "KEYFILE", "the coordinator's",
                 .is_required = true},
                {"device", KS_FLAG_TEXT, &device, "cpu|gpu|cuda|hip|none",
                 "none only builds (default: a GPU, or else the CPU)"},
                {"jobs", KS_FLAG_INTEGER, &jobs, "N",
                 "compilers at once; 0 to only measure (default: one for each core)", 0,
                 KS_MAX_WORKER_JOBS},
                {"name", KS_FLAG_TEXT, &options.name, "NAME",
                 "in reports and logs (default: HOST:PID)"},
                {"wait", KS_FLAG_SPAN, &options.patience_s, "T",
                 "give up after this long without a coordinator (default: 10m)"},
                {0}}});
    options.jobs = (int)jobs;
    if (ks_parse_device(device, true, &options.backends, &err) < 0 ||
        ks_key_load(key_path, &options.key, &err) < 0)
        return ks_complain(&err);
    if (!options.backends && !jobs)
        return ks_complain_of_usage("with --device none and --jobs 0 there is nothing to do");
    if (ks_worker_run(&options, &err) < 0)
        return ks_complain(&err);
    ks_print_notice("the campaign is over");
    return KS_EXIT_DONE;
}
