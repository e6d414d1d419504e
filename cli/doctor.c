/* `doctor`: what this machine offers, and how to get what it lacks. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/command.h"
#include "cli/self_test.h"
#include "util/blobs.h"
#include "worker/compile/pool.h"
#include "worker/survey.h"

static const char *const advice[KS_BACKEND_COUNT] = {
    [KS_BACKEND_HIP] =
        "For AMD GPUs, install ROCm 6 or later and join the groups render and video. A\n"
        "        container needs --device /dev/kfd --device /dev/dri. Set ROCM_PATH, or\n"
        "        KSWEEP_HIP to the path of libamdhip64.so, if it is not under /opt/rocm.",
    [KS_BACKEND_CUDA] =
        "For NVIDIA GPUs, install the NVIDIA driver. A container needs --gpus all.\n"
        "        KSWEEP_CUDA can give the path of libcuda.so.1.",
    [KS_BACKEND_CPU] = "",
};

static void print_device(const struct ks_device_info *device)
{
    const struct ks_model *model = &device->model;

    printf("  %-5s %s, %s, %" PRId64 " %s, %.0f GiB", model->backend, model->name, model->arch,
           model->units, *device->driver ? "compute units" : "cores",
           (double)model->memory_bytes / (1 << 30));
    if (*device->driver)
        printf(", %s, %s", device->driver, device->address);
    putchar('\n');
    if (model->peak_flops_16 > 0 && model->peak_bytes > 0)
        printf("        peak%s: %.4g TFLOP/s, %.4g GB/s\n",
               *device->driver ? " on 16-bit types" : " of one core", 1e-12 * model->peak_flops_16,
               1e-9 * model->peak_bytes);
}

/* Returns whether it has a device. */
static bool describe_backend(enum ks_backend backend)
{
    g_autoptr(ks_message) answer = ks_survey(backend);
    const struct ks_found *found = answer->body;

    for (size_t i = 0; i < found->device_count; i++)
        print_device(&found->devices[i]);
    if (!found->device_count)
        printf("  %-5s %s\n        %s\n", ks_backend_name(backend), found->problem,
               advice[backend]);
    return found->device_count > 0;
}

/* Returns whether some back end has both a device and a compiler. */
static bool describe_machine(void)
{
    g_autofree char *cache = ks_cache_root();
    unsigned with_device = 0;
    int chosen = -1;

    printf("ksweep %s\n\nDevices and runtimes:\n", KS_VERSION);
    for (size_t i = 0; i < KS_BACKEND_COUNT; i++) {
        if (!describe_backend(ks_backend_order[i]))
            continue;
        chosen = with_device ? chosen : (int)ks_backend_order[i];
        with_device |= 1U << ks_backend_order[i];
    }
    printf("\nCompilers:\n");
    unsigned usable = ks_compilers_describe(stdout) & with_device;

    printf("\nCompile cache: %s\nCompile jobs:  %" PRId64 "\n", cache, ks_usual_jobs());
    if (chosen >= 0)
        printf("`ksweep run` uses the %s back end%s.\n", ks_backend_name(chosen),
               usable & 1U << chosen ? "" : ", which has no compiler yet");
    return usable != 0;
}

int ks_doctor_command(int argc, char **argv)
{
    struct ks_self_test_flags flags = {0};
    bool is_self_test = false;

    ks_parse_arguments(
        argc, argv,
        &(struct ks_usage){
            NULL,
            "Show the devices, runtimes and compilers that ksweep finds, and how to get those\n"
            "that are missing. Fails if no back end has both a device and a compiler.",
            "  ksweep doctor\n  ksweep doctor --self-test --device hip\n",
            (const struct ks_flag[]){
                {"self-test", KS_FLAG_SWITCH, &is_self_test, NULL,
                 "then prove the device with a short sweep, in which one kernel crashes and one "
                 "hangs"},
                {"device", KS_FLAG_TEXT, &flags.device, "cpu|gpu|cuda|hip",
                 "for the self-test, as for run"},
                {"jobs", KS_FLAG_TEXT, &flags.jobs, "N", "for the self-test, as for run"},
                {"timeout", KS_FLAG_TEXT, &flags.timeout, "SECONDS",
                 "for the self-test, as for run (default: 10)"},
                {0}}});
    if ((flags.device || flags.jobs || flags.timeout) && !is_self_test)
        return ks_complain_of_usage("--device, --jobs and --timeout are for --self-test");
    bool is_usable = describe_machine();
    if (is_self_test)
        return ks_finish_output(ks_self_test(&flags));
    return ks_finish_output(is_usable ? KS_EXIT_DONE : KS_EXIT_FAILED);
}
