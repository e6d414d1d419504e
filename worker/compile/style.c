#include "worker/compile/style.h"

#include <string.h>

#include "util/library.h"

#define NEWEST_VERSION 30
#define OLDEST_VERSION 15

#define PREPROCESS "-E -P -dD -w"
#define LINK "-shared -Wl,-z,defs,--version-script=../ksweep/exports.map -lm"

#define CPU                                                                                       \
    .backend = KS_BACKEND_CPU, .is_library = true, .flags = "-O3 -fPIC -fvisibility=hidden $isa", \
    .optional_flag = "-fno-gnu-unique", .build_flags = LINK, .passes = {PREPROCESS}

#define NVCC_PREPROCESS "-E -w -Xcompiler=-P,-dD"
#define NVCC                                                                             \
    .name = "nvcc", .backend = KS_BACKEND_CUDA, .extension = ".cu",                      \
    .programs = "nvcc $CUDA_HOME/bin/nvcc $CUDA_PATH/bin/nvcc /usr/local/cuda/bin/nvcc", \
    .version = "\"host compiler \" __VERSION__", .advice = "install the CUDA toolkit"
#define NVCC_FLAGS "-gencode=arch=$compute,code=$arch"

#define HIP_FLAGS "--offload-arch=$arch -O3 -std=c++17"
#define HIP_HEADERS " -include hip/hip_runtime.h"
#define HIP_MODULE(more_flags)                                                               \
    .backend = KS_BACKEND_HIP, .extension = ".hip",                                          \
    .flags = HIP_FLAGS " --cuda-device-only" more_flags, .optional_flag = "-fuse-cuid=none", \
    .build_flags = "-c --no-gpu-bundle-output", .passes = {PREPROCESS}
#define HIP_LIBRARY(link)                                                                  \
    .backend = KS_BACKEND_HIP, .is_library = true, .extension = ".hip",                    \
    .flags = HIP_FLAGS HIP_HEADERS " -fPIC -fvisibility=hidden", .build_flags = LINK link, \
    .passes = {PREPROCESS " --cuda-device-only", PREPROCESS " --cuda-host-only"}
#define HIPCC                                                                      \
    .name = "hipcc", .programs = "hipcc $ROCM_PATH/bin/hipcc /opt/rocm/bin/hipcc", \
    .version = "\"clang \" __clang_version__", .advice = "install ROCm"
#define CLANG                                                                               \
    .name = "clang",                                                                        \
    .programs = "$ROCM_PATH/llvm/bin/clang++ /opt/rocm/llvm/bin/clang++ clang++-# clang++", \
    .advice = "install clang and lld, 19 or later (22 for gfx950); libraries also need ROCm"

const struct ks_style ks_styles[] = {
    {.name = "cc",
     CPU,
     .extension = ".c",
     .variable = "CC",
     .programs = "cc gcc clang",
     .advice = "install gcc or clang"},
    {.name = "c++",
     CPU,
     .extension = ".cc",
     .variable = "CXX",
     .programs = "c++ g++ clang++",
     .advice = "install g++ or clang"},
    {.name = "nvrtc",
     .backend = KS_BACKEND_CUDA,
     .is_rtc = true,
     .flags = "-arch=$arch -default-device --ptxas-options=-v -I. -I../ksweep/nvrtc",
     /* A hit in NVRTC's own cache has no report from ptxas. */
     .optional_flag = "--no-cache",
     /* The default since NVRTC 12. Before 13, a second -std is an error. */
     .dialect = "-std=c++17",
     .version = "KSWEEP_TEXT(__CUDACC_VER_MAJOR__) \".\" KSWEEP_TEXT(__CUDACC_VER_MINOR__) \".\" "
                "KSWEEP_TEXT(__CUDACC_VER_BUILD__)",
     .advice = "install the CUDA toolkit"},
    {NVCC, .flags = NVCC_FLAGS, .build_flags = "-cubin -Xptxas=-v", .passes = {NVCC_PREPROCESS}},
    {NVCC, .is_library = true, .flags = NVCC_FLAGS " -Xcompiler=-O3,-fPIC,-fvisibility=hidden",
     .optional_flag = "-Xcompiler=-fno-gnu-unique",
     .build_flags = "-shared -Xptxas=-v -Xlinker=-z,defs,--version-script=../ksweep/exports.map",
     /* nvcc -E shows only the device's side. */
     .passes = {NVCC_PREPROCESS, NVCC_PREPROCESS " -include ../ksweep/cuda_host.h"}},
    {.name = "hiprtc",
     .backend = KS_BACKEND_HIP,
     .is_rtc = true,
     .flags = HIP_FLAGS " -I. -I../ksweep/hiprtc",
     .version = "KSWEEP_TEXT(HIP_VERSION_MAJOR) \".\" KSWEEP_TEXT(HIP_VERSION_MINOR) \".\" "
                "KSWEEP_TEXT(HIP_VERSION_PATCH) \", clang \" __clang_version__",
     .advice = "install ROCm"},
    {HIPCC, HIP_MODULE(HIP_HEADERS)},
    {HIPCC, HIP_LIBRARY("")},
    {CLANG, HIP_MODULE(HIP_HEADERS)},
    {CLANG, HIP_MODULE(" -nogpuinc -nogpulib -I../ksweep/bare"
                       " -include ../ksweep/support/hip_prelude.h")},
    {CLANG, HIP_LIBRARY(" --hip-link")},
    {NULL},
};

/* Spelled out, since gcc knows these levels by name only from version 11. */
#define X86_V3                                                                                \
    "-march=x86-64 -mcx16 -msahf -mpopcnt -msse4.2 -mavx2 -mbmi -mbmi2 -mf16c -mfma -mlzcnt " \
    "-mmovbe -mxsave"

static const struct {
    const char *arch, *flags;
} instruction_sets[] = {
    {"x86-64", "-march=x86-64"},
    {"x86-64-v3", X86_V3},
    {"x86-64-v4", X86_V3 " -mavx512f -mavx512bw -mavx512cd -mavx512dq -mavx512vl"},
    {"aarch64", "-march=armv8-a"},
};

/* Where a GPU's headers and libraries are, for the host's compiler. */
static const struct {
    const char *folders[4], *flags;
} toolkits[KS_BACKEND_COUNT] = {
    [KS_BACKEND_CUDA] = {{"$CUDA_HOME", "$CUDA_PATH", "/usr/local/cuda", "$CONDA_PREFIX"}, ""},
    [KS_BACKEND_HIP] = {{"$ROCM_PATH", "$HIP_PATH", "/opt/rocm", "$CONDA_PREFIX"},
                        " -D__HIP_PLATFORM_AMD__"},
};

bool ks_style_suits(const struct ks_style *style, const struct ks_target *target,
                    const struct ks_recipe *recipe)
{
    bool is_for_host = recipe->is_foreign && !g_str_has_suffix(recipe->source, ".cu") &&
                       !g_str_has_suffix(recipe->source, ".hip");

    if (style->backend != (is_for_host ? KS_BACKEND_CPU : target->backend) ||
        style->is_library != recipe->is_library)
        return false;
    if (style->backend == KS_BACKEND_CPU)
        return g_str_has_suffix(recipe->source, ".c") == g_str_equal(style->extension, ".c");
    if (!recipe->compiler)
        return true;
    if (g_str_equal(recipe->compiler, "nvrtc") || g_str_equal(recipe->compiler, "hiprtc"))
        return g_str_equal(recipe->compiler, style->name);
    return !style->is_rtc;
}

GPtrArray *ks_arguments_create(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void ks_arguments_add(GPtrArray *arguments, const char *text)
{
    g_auto(GStrv) words = NULL;

    if (text && g_shell_parse_argv(text, NULL, &words, NULL))
        for (char **word = words; *word; word++)
            g_ptr_array_add(arguments, g_strdup(*word));
}

char **ks_arguments_finish(GPtrArray *arguments)
{
    g_ptr_array_add(arguments, NULL);
    return (char **)arguments->pdata;
}

static void replace(char **text, const char *part, const char *with)
{
    g_auto(GStrv) pieces = g_strsplit(*text, part, -1);

    g_free(*text);
    *text = g_strjoinv(with, pieces);
}

/* Of the first folder that exists. With none, the system's own folders may do. */
static void append_toolkit(GString *flags, enum ks_backend backend)
{
    static const char *const forms[][2] = {{"-isystem", "/include"},
                                           {"-L", "/lib64"},
                                           {"-L", "/lib"},
                                           {"-Wl,-rpath,", "/lib64"},
                                           {"-Wl,-rpath,", "/lib"}};

    g_string_append(flags, toolkits[backend].flags);
    for (size_t i = 0; i < G_N_ELEMENTS(toolkits[backend].folders); i++) {
        g_autofree char *folder = ks_folder_expand(toolkits[backend].folders[i]);

        if (!folder || !g_file_test(folder, G_FILE_TEST_IS_DIR))
            continue;
        for (size_t form = 0; form < G_N_ELEMENTS(forms); form++) {
            g_autofree char *flag = g_strconcat(forms[form][0], folder, forms[form][1], NULL);

            ks_quote(flags, flag);
        }
        return;
    }
}

char *ks_style_flags(const struct ks_style *style, const struct ks_target *target)
{
    g_autofree char *compute = g_strdup(target->arch);
    g_autofree char *flags = g_strdup(style->flags);
    const char *isa = "";

    for (size_t i = 0; i < G_N_ELEMENTS(instruction_sets); i++)
        if (g_str_equal(instruction_sets[i].arch, target->arch))
            isa = instruction_sets[i].flags;
    replace(&compute, "sm_", "compute_");
    /* Without an AMD device's features, so that what is built for "gfx942" serves every such GPU.
     */
    replace(&flags, "$arch", target->processor);
    replace(&flags, "$compute", compute);
    replace(&flags, "$isa", isa);

    GString *all = g_string_new(g_strchomp(flags));
    if (style->backend != target->backend)
        append_toolkit(all, target->backend);
    return g_string_free(all, FALSE);
}

/* `words` is a program and any arguments that belong to it, as in CC="ccache gcc". */
static void add_command(GPtrArray *commands, const char *const *words)
{
    g_autofree char *path = words[0] ? g_find_program_in_path(words[0]) : NULL;

    if (!path)
        return;
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    GString *command = g_string_new(NULL);
    ks_quote(command, absolute);
    while (*++words)
        ks_quote(command, *words);
    g_ptr_array_add(commands, g_string_free(command, FALSE));
}

static void add_versions(GPtrArray *commands, const char *program)
{
    int stem = (int)strcspn(program, "#");

    if (!program[stem])
        add_command(commands, (const char *[]){program, NULL});
    for (int version = NEWEST_VERSION; program[stem] && version >= OLDEST_VERSION; version--) {
        g_autofree char *name = g_strdup_printf("%.*s%d", stem, program, version);

        add_command(commands, (const char *[]){name, NULL});
    }
}

GPtrArray *ks_style_commands(const struct ks_style *style, const char *chosen)
{
    GPtrArray *commands = g_ptr_array_new_with_free_func(g_free);
    const char *set = style->variable ? g_getenv(style->variable) : NULL;
    g_auto(GStrv) words = NULL;

    if (chosen)
        add_command(commands, (const char *[]){chosen, NULL});
    else if (set && g_shell_parse_argv(set, NULL, &words, NULL))
        add_command(commands, (const char *const *)words);
    else {
        words = g_strsplit(style->programs, " ", -1);
        for (char **word = words; *word; word++) {
            g_autofree char *program = ks_folder_expand(*word);

            if (program)
                add_versions(commands, program);
        }
    }
    return commands;
}

char *ks_command_version(const char *command, struct ks_run *run)
{
    g_autoptr(GPtrArray) arguments = ks_arguments_create();

    ks_arguments_add(arguments, command);
    ks_arguments_add(arguments, "--version");
    ks_run_program("/", ks_arguments_finish(arguments), run);
    if (run->verdict != KS_COMPILED)
        return NULL;
    g_auto(GStrv) lines = g_strsplit(run->output, "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_regex_match_simple("\\d\\.\\d", *line, G_REGEX_RAW, 0))
            return g_strdup(g_strstrip(*line));
    return NULL;
}
