#include "worker/compile/rtc.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "util/file.h"
#include "util/library.h"

#define HEAP_BYTES (128 << 20) /* a few times what a compile takes */
#define HUGE_PAGE_BYTES (2 << 20)

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define SYMBOL_COUNT 9
/* clang-format off */
#define SYMBOL(name, member) {name, offsetof(struct ks_rtc, member), false}
#define SYMBOLS(prefix, binary) {                                                              \
    SYMBOL(prefix "Version", version),            SYMBOL(prefix "GetErrorString", describe),   \
    SYMBOL(prefix "CreateProgram", create),       SYMBOL(prefix "CompileProgram", compile),    \
    SYMBOL(prefix "GetProgramLogSize", log_size), SYMBOL(prefix "GetProgramLog", log),         \
    SYMBOL(prefix "Get" binary "Size", code_size), SYMBOL(prefix "Get" binary, code),          \
    SYMBOL(prefix "DestroyProgram", destroy)}
/* clang-format on */

static const struct vendor {
    const char *variable;
    const char *const *names, *const *folders;
    struct ks_symbol symbols[SYMBOL_COUNT];
    /* Where the toolkit's headers may be, if not absolute then from the library's folder. */
    const char *const *header_folders;
    const char *header;
} vendors[KS_BACKEND_COUNT] = {
    [KS_BACKEND_CUDA] = {"KSWEEP_NVRTC",
                         LIST("libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2",
                              "libnvrtc.so"),
                         LIST("$CUDA_HOME/lib64", "$CUDA_PATH/lib64", "$CONDA_PREFIX/lib",
                              "/usr/local/cuda/lib64"),
                         SYMBOLS("nvrtc", "CUBIN"),
                         LIST("../include", "../../cuda_runtime/include", "../../include",
                              "$CUDA_HOME/include", "$CUDA_PATH/include"),
                         "cuda_fp16.h"},
    [KS_BACKEND_HIP] = {"KSWEEP_HIPRTC", LIST("libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so"),
                        LIST("$ROCM_PATH/lib", "$HIP_PATH/lib", "$CONDA_PREFIX/lib",
                             "/opt/rocm/lib"),
                        SYMBOLS("hiprtc", "Code")},
};

static void find_headers(const struct vendor *vendor, struct ks_rtc *rtc)
{
    g_autofree char *beside = g_path_get_dirname(rtc->path);

    for (const char *const *place = vendor->header_folders; place && *place; place++) {
        g_autofree char *expanded = ks_folder_expand(*place);
        g_autofree char *folder = expanded ? g_canonicalize_filename(expanded, beside) : NULL;
        g_autofree char *header = g_build_filename(folder, vendor->header, NULL);

        if (folder && g_file_test(header, G_FILE_TEST_EXISTS)) {
            g_strlcpy(rtc->headers, folder, sizeof rtc->headers);
            return;
        }
    }
}

/* By default a compile's memory goes back to the system, and the next faults it in again. Keeping
 * it, in huge pages, made NVRTC 5% faster on a Xeon. */
static void keep_heap(void)
{
    static bool is_kept;

    if (is_kept)
        return;
    is_kept = true;
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, 2 * HEAP_BYTES);
    void *heap = aligned_alloc(HUGE_PAGE_BYTES, HEAP_BYTES);
    if (heap)
        madvise(heap, HEAP_BYTES, MADV_HUGEPAGE);
    free(heap);
}

int ks_rtc_open(enum ks_backend backend, struct ks_rtc *rtc, struct ks_error *err)
{
    const struct vendor *vendor = &vendors[backend];
    void *library = ks_library_open(vendor->variable, vendor->names, vendor->folders, err);
    Dl_info info;

    *rtc = (struct ks_rtc){0};
    if (!library || ks_library_bind(library, vendor->symbols, SYMBOL_COUNT, rtc, err) < 0)
        return -1;
    if (dladdr((void *)rtc->compile, &info) && realpath(info.dli_fname, rtc->path))
        find_headers(vendor, rtc);
    keep_heap();
    return 0;
}

/* hiprtc starts afresh in each compile, so loading it is all that helps. */
void ks_rtc_warm(enum ks_backend backend)
{
    /* With its cache, NVRTC would start the driver too. */
    static char *const options[] = {"-arch=sm_80", "--no-cache"};
    struct ks_rtc rtc;
    void *program;

    if (ks_rtc_open(backend, &rtc, NULL) < 0 || backend != KS_BACKEND_CUDA ||
        rtc.create(&program, "__global__ void warm() {}", NULL, 0, NULL, NULL) != 0)
        return;
    rtc.compile(program, G_N_ELEMENTS(options), options);
    rtc.destroy(&program);
}

/* What `get` gives, with a NUL after it, for g_free. */
static char *fetch(void *program, int (*get_size)(void *, size_t *), int (*get)(void *, char *),
                   size_t *size)
{
    if (get_size(program, size) != 0)
        *size = 0;
    char *data = g_malloc0(*size + 1);
    if (*size && get(program, data) != 0)
        *size = 0;
    return data;
}

bool ks_rtc_compile(const struct ks_rtc *rtc, const char *name, const char *text,
                    char *const *flags, const char *output, GString *log)
{
    g_autoptr(GPtrArray) options = g_ptr_array_new();
    g_autofree char *toolkit = g_strconcat("-I", rtc->headers, NULL);
    g_autofree char *cccl = g_strconcat(toolkit, "/cccl", NULL);
    g_autofree char *binary = NULL;
    struct ks_error err;
    void *program;
    size_t size = 0;

    for (; *flags; flags++)
        g_ptr_array_add(options, *flags);
    if (*rtc->headers) {
        g_ptr_array_add(options, toolkit);
        g_ptr_array_add(options, cccl);
    }
    int code = rtc->create(&program, text, name, 0, NULL, NULL);
    if (code == 0) {
        code = rtc->compile(program, (int)options->len, (char **)options->pdata);
        g_autofree char *said = fetch(program, rtc->log_size, rtc->log, &size);
        g_string_append(log, said);
        if (code == 0)
            binary = fetch(program, rtc->code_size, rtc->code, &size);
        rtc->destroy(&program);
    }
    if (code)
        g_string_append_printf(log, "\n%s\n", rtc->describe(code));
    else if (ks_file_write(output, binary, size, &err) < 0)
        g_string_append_printf(log, "\n%s\n", err.text);
    else
        return true;
    return false;
}
