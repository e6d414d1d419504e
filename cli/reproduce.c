/* `reproduce`: one row's exact sources and compile line, and its kernel run alone. */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/command.h"
#include "export/workbench.h"
#include "generator/problem.h"
#include "generator/unit.h"
#include "report/commands.h"
#include "store/merge.h"
#include "util/terminal.h"
#include "worker/compile/once.h"
#include "worker/measure/solo.h"

static int exit_status = KS_EXIT_FAILED;
static bool is_running;

static void print_outcome(const char *heading, const struct ks_outcome *outcome)
{
    const struct ks_timing *timing = &outcome->timing;

    if (outcome->status != KS_OK)
        ks_terminal_line(stdout, "%s%s: %s%s%s", heading, ks_status_name(outcome->status),
                         outcome->cause, *outcome->detail ? ": " : "", outcome->detail);
    else if (timing->samples)
        ks_terminal_line(stdout, "%sok, %.2f us (%.2f to %.2f, %" PRId64 " samples)", heading,
                         timing->median_us, timing->low_us, timing->high_us, timing->samples);
    else
        ks_terminal_line(stdout, "%slaunched, and not checked", heading);
}

static void on_device(const struct ks_device_info *device)
{
    ks_terminal_line(stdout, "Running on %s%s%s.", device->model.name, *device->driver ? ", " : "",
                     device->driver);
    (void)fflush(stdout);
}

static void on_results(const struct ks_results *results)
{
    print_outcome(results->reference_failed ? "The reference: " : "Now:      ", results->outcomes);
    if (!results->reference_failed && results->outcomes->status == KS_OK)
        exit_status = KS_EXIT_DONE;
}

/* A kernel that calls exit(0) has not passed. */
static void on_early_exit(void)
{
    if (!is_running)
        return;
    ks_print_notice("the kernel has ended the process");
    _exit(KS_EXIT_FAILED);
}

static int check_allowed(const struct ks_found_row *row, const struct ks_family *family,
                         struct ks_error *err)
{
    g_autoptr(ks_problem) problem = ks_problem_open(family, row->shape, row->model->units, err);
    const char *constraint = NULL;
    int allowed = problem ? ks_problem_supports(problem, row->instance, &constraint, err) : -1;

    if (allowed == 0)
        return ks_fail(err, ENOTSUP, "it is not run, since this shape breaks the constraint %s",
                       constraint);
    return MIN(allowed, 0);
}

/* With no reference, the answer is that of the sweep's anchor, from the sources as they were. */
static int build_checks(const struct ks_found_row *row, const struct ks_workbench *workbench,
                        struct ks_solo *solo, struct ks_error *err)
{
    const struct ks_family_facts *facts = ks_family_facts(workbench->family);
    struct ks_entry *reference = &solo->lease.reference;
    bool has_own = facts->recipe.reference_entry != NULL;

    if (facts->target.backend != KS_BACKEND_CPU &&
        ks_compile_once(row->spec, row->model->arch, KS_UNIT_SUPPORT, &solo->lease.support, err) <
            0)
        return ks_fail_within(err, "cannot compile the checking kernels");
    reference->instance = has_own ? KS_UNIT_REFERENCE : row->anchor;
    if (!solo->launches && ks_compile_once(has_own ? &workbench->spec : row->spec, row->model->arch,
                                           has_own ? KS_UNIT_REFERENCE : row->anchor_unit,
                                           &reference->artifact, err) < 0)
        return ks_fail_within(err, "cannot compile the reference");
    return 0;
}

static int run(const struct ks_found_row *row, const struct ks_workbench *workbench,
               int64_t launches, struct ks_error *err)
{
    struct ks_entry entry = {row->instance};
    struct ks_solo solo = {.plan = {1, row->model->arch, workbench->spec},
                           .model = row->model,
                           .lease = {.plan = 1,
                                     .shape = row->shape,
                                     .seed = row->seed,
                                     .finals = 1,
                                     .entries = &entry,
                                     .entry_count = 1},
                           .launches = launches,
                           .on_device = on_device,
                           .on_results = on_results,
                           .on_fault = ks_print_notice};

    if (ks_workbench_artifact(workbench, &entry.artifact, err) < 0 ||
        check_allowed(row, workbench->family, err) < 0 ||
        build_checks(row, workbench, &solo, err) < 0)
        return -1;
    is_running = atexit(on_early_exit) == 0;
    int status = ks_solo_run(&solo, err);

    is_running = false;
    return status;
}

/* An id is a hash of all that goes into an artifact. */
static bool is_built_alike(const struct ks_found_row *row)
{
    struct ks_artifact here;

    return ks_compile_once(row->spec, row->model->arch, row->build.unit, &here,
                           &(struct ks_error){0}) == 0 &&
           g_str_equal(here.id, row->build.artifact.id);
}

static void introduce(const struct ks_found_row *row, const struct ks_workbench *workbench,
                      const char *folder)
{
    bool has_pin = !ks_unit_recipe(row->family, row->instance).is_foreign;

    ks_terminal_line(stdout, "%s, on %s", row->name, row->title);
    ks_terminal_line(stdout, "Tuned on %s (%s)%s%s.", row->model->name, row->model->arch,
                     has_pin ? ", with " : "", has_pin ? row->build.pin.compiler : "");
    ks_terminal_line(stdout, workbench->is_new ? "Wrote %s." : "Using %s, with any edits.", folder);
    if (row->outcome.status != KS_WITHDRAWN)
        print_outcome("Recorded: ", &row->outcome);
    (void)fflush(stdout);
    if (workbench->is_new && !has_pin && row->was_built && !is_built_alike(row))
        ks_print_notice("this host's compiler, headers or libraries differ from those that built "
                        "the baseline in the sweep");
}

static int list_winners(const char *const *folders)
{
    struct ks_error err;
    g_autoptr(ks_store) store = ks_store_merge(folders, &err);

    if (!store || ks_report_commands(store, stdout, &err) < 0)
        return ks_complain(&err);
    return ks_finish_output(KS_EXIT_DONE);
}

int ks_reproduce_command(int argc, char **argv)
{
    const char *label = NULL, *out = NULL;
    int64_t launches = 0;
    bool is_compiled = false;
    struct ks_error err;
    const char *const *folders = ks_parse_operands(
        argc, argv,
        &(struct ks_usage){
            "DIR...",
            "Write out one row's sources and compile line, compile them, and check and time the\n"
            "kernel in this process, with no deadline. Edit the files and run the same command to\n"
            "try a change. Reports give each row's command.\n\n"
            "The exit status is 0 if the kernel passes.",
            "  ksweep reproduce ksweep-out --row 97c1668e39d1:7\n"
            "  ncu ksweep reproduce ksweep-out --row 97c1668e39d1:7 --no-compile --launches 1\n",
            (const struct ks_flag[]){
                {"row", KS_FLAG_TEXT, &label, "KEY:INSTANCE",
                 "as a report gives it (default: list the winners')"},
                {"out", KS_FLAG_TEXT, &out, "FOLDER", "(default: ksweep-row-KEY-INSTANCE)"},
                {"launches", KS_FLAG_INTEGER, &launches, "N",
                 "only call it N times, with no check or timing", 1, INT32_MAX},
                {"no-compile", KS_FLAG_SWITCH, &is_compiled, NULL,
                 "run the artifact that is in the folder"},
                {0}},
            .more_operands = INT_MAX});
    if (!label && (out || launches || is_compiled))
        return ks_complain_of_usage(
            "these flags need a --row; without them, the winners' are listed");
    if (!label)
        return list_winners(folders);
    g_autoptr(ks_found_row) row = ks_row_find(folders, label, &err);
    g_autofree char *usual = g_strdelimit(g_strconcat("ksweep-row-", label, NULL), ":", '-');
    const char *folder = out ? out : usual;
    g_autoptr(ks_workbench) workbench = row ? ks_workbench_open(folder, row, &err) : NULL;

    if (!workbench)
        return ks_complain(&err);
    introduce(row, workbench, folder);
    if ((!is_compiled && ks_workbench_compile(workbench, &err) < 0) ||
        run(row, workbench, launches, &err) < 0)
        return ks_complain(&err);
    return ks_finish_output(exit_status);
}
