#include "worker/compile/prelude.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "util/blobs.h"
#include "util/file.h"
#include "worker/compile/cache.h"
#include "worker/compile/key.h"
#include "worker/compile/style.h"

#define MOST_SIDES 2

#define CLANG_MAKE "-fpch-instantiate-templates " KS_CLANG_SELF_CONTAINED
/* With C++20's modules on, clang takes a function's __host__ and __device__ overloads for one. */
#define NO_MODULES "-Xclang -fno-cxx-modules "
#define HIP_SIDE(side)                                                      \
    {                                                                       \
        NO_MODULES "--cuda-" side "-only -S -Xclang -emit-pch " CLANG_MAKE, \
        {                                                                   \
            NO_MODULES "-Xarch_" side " -Wp,-include-pch,", ".gch"          \
        }                                                                   \
    }

/* How a compiler makes and loads a precompiled header, once for each side that it compiles. */
struct method {
    /* Of the file that it is made from. That must not have a unit's name, or clang would read the
     * copy inside for the unit. */
    const char *extension;
    struct {
        const char *make;
        const char *load[2]; /* before and after the file's name without ".gch" */
    } sides[MOST_SIDES];
};

static const struct method gcc = {".hh", {{"", {"-include ", ""}}}};
static const struct method clang = {".hh", {{CLANG_MAKE, {"-include-pch ", ".gch"}}}};
static const struct method hip = {"-prelude.hip", {HIP_SIDE("device"), HIP_SIDE("host")}};

/* This process's precompiled prelude. */
struct header {
    const struct ks_toolchain *toolchain;
    const struct ks_project *project;
    const struct method *method;
    size_t count;
    struct {
        char *path;
        struct ks_hash key;
    } sides[MOST_SIDES];
    GString *flags;
};

static char *including_text(const struct ks_project *project)
{
    return g_strdup_printf("#include \"%s\"\n", project->recipe.prelude);
}

static bool hash_prelude(const struct ks_toolchain *toolchain, const struct ks_project *project,
                         struct ks_hash *hash, struct ks_run *run)
{
    const struct ks_style *style = &ks_styles[toolchain->style];
    g_autofree char *text = including_text(project);
    struct ks_hasher hasher;

    ks_hasher_init(&hasher);
    for (size_t i = 0; i < G_N_ELEMENTS(style->passes) && style->passes[i]; i++) {
        ks_project_run(project, toolchain->command, text, style->extension, toolchain->flags,
                       style->passes[i], run);
        if (run->verdict != KS_COMPILED)
            return false;
        ks_hasher_add(&hasher, run->output, run->size);
    }
    *hash = ks_hasher_finish(&hasher);
    return true;
}

/* nvcc has none. */
static const struct method *method_of(const struct ks_toolchain *toolchain, enum ks_backend backend)
{
    if (backend == KS_BACKEND_CPU)
        return strstr(toolchain->pin.compiler, "clang") ? &clang : &gcc;
    return backend == KS_BACKEND_HIP ? &hip : NULL;
}

static void add_side(struct header *header)
{
    size_t side = header->count++;
    const char *const *load = header->method->sides[side].load;
    g_autofree char *stem = g_strdup_printf("../tmp/prelude-%d-%zu", getpid(), side);
    g_autofree char *what = g_strconcat("precompiled ", header->method->sides[side].make, NULL);

    header->sides[side].path = g_strdup_printf("%s/%s.gch", header->project->folder, stem);
    header->sides[side].key = ks_key_after_prelude(header->toolchain, header->project, what);
    g_string_append_printf(header->flags, " %s%s%s", load[0], stem, load[1]);
}

/* Returns false for a compiler that has no precompiled headers. Clear `header` either way. */
static bool open_header(struct header *header, const struct ks_toolchain *toolchain,
                        const struct ks_project *project)
{
    *header = (struct header){toolchain, project, method_of(toolchain, project->target.backend),
                              .flags = g_string_new(toolchain->flags)};
    while (header->method && header->count < MOST_SIDES &&
           header->method->sides[header->count].make)
        add_side(header);
    return header->method != NULL;
}

static void clear_header(struct header *header)
{
    for (size_t i = 0; i < header->count; i++)
        g_free(header->sides[i].path);
    g_string_free(header->flags, TRUE);
}

/* A compiler refuses a file from another build of itself, even one with the same version. */
static bool is_accepted(const struct header *header)
{
    const struct ks_toolchain *toolchain = header->toolchain;
    g_auto(ks_run) run = {0};

    ks_project_run(header->project, toolchain->command, "", ks_styles[toolchain->style].extension,
                   header->flags->str, "-fsyntax-only -w", &run);
    return run.verdict == KS_COMPILED;
}

static bool link_to_cache(const struct header *header)
{
    for (size_t i = 0; i < header->count; i++) {
        g_autoptr(ks_message) message =
            ks_cache_get(header->sides[i].key.hex, header->toolchain->sources);

        if (!message)
            return false;
        g_autofree char *blob =
            ks_blob_path(((struct ks_cache_record *)message->body)->artifact.blob);
        g_autofree char *target = g_canonicalize_filename(blob, NULL);
        unlink(header->sides[i].path);
        if (symlink(target, header->sides[i].path) < 0)
            return false;
    }
    return true;
}

static bool make(const struct header *header)
{
    const struct ks_toolchain *toolchain = header->toolchain;
    g_autofree char *text = including_text(header->project);
    g_auto(ks_run) run = {0};
    struct ks_hash now;

    for (size_t i = 0; i < header->count; i++) {
        g_autofree char *name = g_path_get_basename(header->sides[i].path);
        g_autofree char *flags =
            g_strconcat(header->method->sides[i].make, " -o ../tmp/", name, NULL);

        unlink(header->sides[i].path);
        ks_project_run(header->project, toolchain->command, text, header->method->extension,
                       toolchain->flags, flags, &run);
        if (run.verdict != KS_COMPILED)
            return false;
    }
    /* Its key must not outlast a header that has changed since the plan began. */
    return hash_prelude(toolchain, header->project, &now, &run) &&
           g_str_equal(now.hex, toolchain->prelude);
}

static bool put_in_cache(const struct header *header)
{
    for (size_t i = 0; i < header->count; i++) {
        size_t size;
        g_autofree char *data = ks_file_read(header->sides[i].path, KS_BLOB_MAX_BYTES, &size, NULL);
        struct ks_hash blob;
        struct ks_cache_record record = {.artifact = {blob.hex, header->sides[i].key.hex}};

        if (!data || ks_blob_put(data, size, &blob, NULL) < 0 || ks_cache_put(&record, NULL) < 0)
            return false;
    }
    return true;
}

/* Sweeps of one family are probed side by side. With a lock in the pool's folder, one precompiles
 * and the others find it cached. */
static bool precompile(const struct header *header)
{
    g_autofree char *path =
        g_strdup_printf("%s/../../%s.lock", header->project->folder, header->sides[0].key.hex);
    int lock = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

    flock(lock, LOCK_EX);
    bool is_ready = (link_to_cache(header) && is_accepted(header)) ||
                    (make(header) && is_accepted(header) && put_in_cache(header));
    close(lock);
    for (size_t i = 0; i < header->count; i++)
        unlink(header->sides[i].path);
    return is_ready;
}

bool ks_prelude_prepare(const struct ks_toolchain *toolchain, const struct ks_project *project,
                        struct ks_hash *hash, struct ks_run *run)
{
    struct ks_toolchain hashed = *toolchain;
    struct header header;

    if (!hash_prelude(toolchain, project, hash, run))
        return false;
    hashed.prelude = hash->hex;
    /* Only a plain compile tells whether the fault is the prelude's. */
    if (open_header(&header, &hashed, project) && !precompile(&header)) {
        g_autofree char *text = including_text(project);

        ks_toolchain_compile(toolchain, project, text, false, run);
    }
    clear_header(&header);
    return run->verdict == KS_COMPILED;
}

char *ks_prelude_flags(const struct ks_toolchain *toolchain, const struct ks_project *project)
{
    struct header header;
    char *flags =
        open_header(&header, toolchain, project) && link_to_cache(&header) && is_accepted(&header)
            ? g_strdup(header.flags->str)
            : NULL;

    clear_header(&header);
    return flags;
}
