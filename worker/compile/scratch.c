#include "worker/compile/scratch.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "generator/unit.h"
#include "util/embedded.h"
#include "util/file.h"

#define TRIES 20
#define RETRY_US 5000

static const struct {
    const char *path, *text;
} own_files[] = {
    {"ksweep/exports.map", "{ global: " KS_CALL_SYMBOL "*; " KS_ID_SYMBOL "*; local: *; };\n"},
    {"ksweep/cuda_host.h", "#undef __CUDA_ARCH__\n"
                           "#undef __CUDA_ARCH_SPECIFIC__\n"
                           "#undef __CUDA_ARCH_FAMILY_SPECIFIC__\n"
                           "#undef __CUDA_ARCH_FEAT_SM90_ALL\n"
                           "#undef __CUDA_ARCH_FEAT_SM100_ALL\n"
                           "#undef __CUDA_ARCH_FEAT_SM120_ALL\n"},
    /* The prelude, and hiprtc, have these headers' content built in. */
    {"ksweep/bare/hip/hip_runtime.h", ""},
    {"ksweep/hiprtc/hip/hip_runtime.h", ""},
    {"ksweep/hiprtc/hip/hip_common.h", ""},
    {"ksweep/hiprtc/hip/hip_fp16.h", ""},
    {"ksweep/hiprtc/hip/hip_bf16.h", ""},
    {"ksweep/hiprtc/hip/hip_bfloat16.h", ""},
    {"ksweep/hiprtc/hip/hip_vector_types.h", ""},
    {"ksweep/hiprtc/hip/hip_math_constants.h", ""},
    {"ksweep/hiprtc/hip/hip_cooperative_groups.h", ""},
    {"ksweep/hiprtc/hip/device_functions.h", ""},
    {"ksweep/hiprtc/hip/math_functions.h", ""},
    {"tmp/.keep", ""},
};

/* Under NVRTC and hiprtc, each of these stands for support/standard.h or integers.h. */
static const char *const standard_headers[] = {
    "assert.h", "float.h",  "limits.h", "math.h",  "stddef.h", "stdint.h", "stdio.h",
    "stdlib.h", "string.h", "cassert",  "cfloat",  "climits",  "cmath",    "cstddef",
    "cstdint",  "cstdio",   "cstdlib",  "cstring", NULL};

bool ks_scratch_has_header(const char *name)
{
    return g_strv_contains(standard_headers, name);
}

static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void sweep_stale(const char *parent, const char *prefix)
{
    g_autoptr(GDir) entries = g_dir_open(parent, 0, NULL);
    const char *name;

    while (entries && (name = g_dir_read_name(entries))) {
        if (!g_str_has_prefix(name, prefix) || strlen(name) != strlen(prefix) + strlen("XXXXXX"))
            continue;
        g_autofree char *path = g_build_filename(parent, name, NULL);
        int fd = open_folder(path);
        struct stat info;

        if (fd < 0)
            continue;
        if (fstat(fd, &info) == 0 && info.st_uid == geteuid() && flock(fd, LOCK_EX | LOCK_NB) == 0)
            ks_file_remove_tree(path);
        close(fd);
    }
}

int ks_scratch_open(struct ks_scratch *scratch, struct ks_error *err)
{
    const char *chosen = g_getenv("TMPDIR");
    g_autofree char *parent = g_canonicalize_filename(chosen && *chosen ? chosen : "/tmp", NULL);
    /* With the host's name, since on a shared file system a lock may not reach other hosts. */
    g_autofree char *prefix = g_strdup_printf("ksweep-build-%s-", g_get_host_name());

    sweep_stale(parent, prefix);
    /* Another pool's sweep can take a new folder before it is locked. */
    for (int i = 0; i < TRIES; i++) {
        g_autofree char *path = g_strdup_printf("%s/%sXXXXXX", parent, prefix);

        if (!g_mkdtemp(path))
            break;
        int fd = open_folder(path);
        if (fd < 0)
            continue;
        /* Where locks do not work, no sweep gets one either. */
        if ((flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
            access(path, F_OK) == 0) {
            *scratch = (struct ks_scratch){g_steal_pointer(&path), fd};
            return 0;
        }
        close(fd);
    }
    return ks_fail_errno(err, "cannot make a scratch folder in %s (TMPDIR moves it)", parent);
}

void ks_scratch_close(struct ks_scratch *scratch)
{
    /* A compiler that has just been killed may still finish making a file. */
    for (int i = 0; i < TRIES; i++) {
        ks_file_remove_tree(scratch->path);
        if (access(scratch->path, F_OK) < 0)
            break;
        g_usleep(RETRY_US);
    }
    close(scratch->lock);
    g_free(scratch->path);
}

GArray *ks_support_files(void)
{
    GArray *files = g_array_new(FALSE, FALSE, sizeof(struct ks_file));

    for (const struct ks_embedded *embedded = ks_embedded_files; embedded->path; embedded++) {
        struct ks_file file = {embedded->path, {embedded->text, strlen(embedded->text)}};

        if (g_str_has_prefix(file.path, "support/"))
            g_array_append_val(files, file);
    }
    return files;
}

static int write_files(const char *folder, const char *part, const struct ks_file *files,
                       size_t count, struct ks_error *err)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_build_filename(folder, part, files[i].path, NULL);

        if (ks_file_write(path, files[i].content.data, files[i].content.size, err) < 0)
            return -1;
    }
    return 0;
}

int ks_scratch_fill(const char *folder, const struct ks_spec *spec, struct ks_error *err)
{
    g_autoptr(GArray) own = ks_support_files();

    if (write_files(folder, "bundle", spec->files, spec->file_count, err) < 0 ||
        write_files(folder, "ksweep", (struct ks_file *)(void *)own->data, own->len, err) < 0)
        return -1;
    for (size_t i = 0; i < G_N_ELEMENTS(own_files); i++) {
        struct ks_file file = {own_files[i].path, {own_files[i].text, strlen(own_files[i].text)}};

        if (write_files(folder, "", &file, 1, err) < 0)
            return -1;
    }
    for (const char *const *name = standard_headers; *name; name++) {
        const char *text = strstr(*name, "stdint") ? "#include \"../support/integers.h\"\n"
                                                   : "#include \"../support/standard.h\"\n";
        struct ks_file file = {*name, {text, strlen(text)}};

        if (write_files(folder, "ksweep/nvrtc", &file, 1, err) < 0 ||
            write_files(folder, "ksweep/hiprtc", &file, 1, err) < 0)
            return -1;
    }
    return 0;
}
