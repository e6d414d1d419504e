#include "worker/measure/shelf.h"

#include <dlfcn.h>
#include <string.h>

#include "generator/unit.h"
#include "util/blobs.h"

#define MAX_KERNELS 4096
#define MAX_KERNEL_BYTES ((size_t)2 << 30)
#define MAX_RIGS 64
#define RIG_MEMORY_SHARE 0.25 /* for the rigs that are not in use */

struct held_rig {
    int64_t ranking, reference;
    struct ks_rig *rig;
};

struct loaded {
    struct ks_kernel kernel;
    GBytes *image; /* HIP may read a module's image after loading it */
};

struct ks_shelf {
    struct ks_device *device;
    GHashTable *families; /* by plan */
    GHashTable *kernels;  /* struct loaded, by blob and symbol */
    size_t kernel_bytes;
    GQueue rigs; /* struct held_rig, the latest first */
};

static void free_held(struct held_rig *held)
{
    ks_rig_destroy(held->rig);
    g_free(held);
}

struct ks_shelf *ks_shelf_create(struct ks_device *device)
{
    struct ks_shelf *shelf = g_new0(struct ks_shelf, 1);

    shelf->device = device;
    shelf->families = g_hash_table_new(NULL, NULL);
    shelf->kernels = g_hash_table_new(g_str_hash, g_str_equal);
    return shelf;
}

int ks_shelf_add_plan(struct ks_shelf *shelf, const struct ks_plan_notice *plan,
                      struct ks_error *err)
{
    struct ks_target target;

    if (ks_target_parse(plan->arch, &target, err) < 0)
        return -1;
    struct ks_family *family = ks_family_open(&plan->spec, &target, err);
    if (!family)
        return -1;
    g_assert(!ks_shelf_family(shelf, plan->plan));
    g_hash_table_insert(shelf->families, GSIZE_TO_POINTER(plan->plan), family);
    return 0;
}

const struct ks_family *ks_shelf_family(const struct ks_shelf *shelf, int64_t plan)
{
    return g_hash_table_lookup(shelf->families, GSIZE_TO_POINTER(plan));
}

static int load_library(const struct ks_artifact *artifact, struct ks_kernel *kernel,
                        struct ks_error *err)
{
    g_autofree char *path = ks_blob_path(artifact->blob);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);

    if (!library) {
        const char *reason = dlerror();

        if (g_str_has_prefix(reason, path))
            reason += strlen(path) + strlen(": ");
        return ks_fail(err, EIO, "it cannot be loaded: %s", reason);
    }
    /* Instances that compute the same pass for each other, so only the id shows a mix-up. Where a
     * library holds several, an instance's two functions end alike. */
    const char *suffix = artifact->symbol + strnlen(artifact->symbol, strlen(KS_CALL_SYMBOL));
    g_autofree char *id_symbol = g_strconcat(KS_ID_SYMBOL, suffix, NULL);
    const char *(*id)(void) = (const char *(*)(void))dlsym(library, id_symbol);
    kernel->call = (int (*)(void *const *, void *))dlsym(library, artifact->symbol);
    if (!id || !kernel->call || strcmp(id(), artifact->id) != 0)
        return ks_fail(err, EIO, "its library states the id of another instance");
    return 0;
}

int ks_shelf_kernel(struct ks_shelf *shelf, const struct ks_artifact *artifact, bool is_library,
                    struct ks_kernel *kernel, struct ks_error *err)
{
    struct ks_device *device = shelf->device;
    g_autofree char *name = g_strconcat(artifact->blob, artifact->symbol, NULL);
    const struct loaded *known = g_hash_table_lookup(shelf->kernels, name);

    *kernel = known ? known->kernel : (struct ks_kernel){0};
    if (known)
        return 0;
    g_autoptr(GBytes) image = *artifact->blob ? ks_blob_get(artifact->blob) : NULL;
    if (!image)
        return ks_fail(err, ENOENT, "its artifact is missing");
    if (is_library || !device->ops->load_module
            ? load_library(artifact, kernel, err)
            : device->ops->load_module(device, g_bytes_get_data(image, NULL), artifact->symbol,
                                       kernel, err))
        return -1;
    struct loaded loaded = {*kernel, is_library ? NULL : g_bytes_ref(image)};
    shelf->kernel_bytes += g_bytes_get_size(image);
    g_hash_table_insert(shelf->kernels, g_steal_pointer(&name), g_memdup2(&loaded, sizeof loaded));
    return 0;
}

static void trim_rigs(struct ks_shelf *shelf, guint count, double bytes)
{
    double held_bytes = 0;
    guint kept = 0;

    for (GList *link = shelf->rigs.head; link && kept < count; link = link->next, kept++) {
        held_bytes += (double)((struct held_rig *)link->data)->rig->bytes;
        if (held_bytes > bytes)
            break;
    }
    while (shelf->rigs.length > kept)
        free_held(g_queue_pop_tail(&shelf->rigs));
}

struct ks_rig *ks_shelf_rig(struct ks_shelf *shelf, const struct ks_measure_lease *lease,
                            struct ks_error *err)
{
    const struct ks_family *family = ks_shelf_family(shelf, lease->plan);
    struct held_rig *held = NULL;

    for (GList *link = shelf->rigs.head; link && !held; link = link->next)
        if (((struct held_rig *)link->data)->ranking == lease->ranking)
            held = link->data;
    if (held) {
        g_queue_remove(&shelf->rigs, held);
        held->rig->has_answer =
            held->rig->has_answer && held->reference == lease->reference.instance;
    } else {
        trim_rigs(shelf, MAX_RIGS - 1,
                  RIG_MEMORY_SHARE * (double)shelf->device->info->model.memory_bytes);
        struct ks_rig *rig = ks_rig_create(shelf->device, family, lease->shape, err);
        if (!rig && err->code == ENOMEM) {
            trim_rigs(shelf, 0, 0);
            ks_device_release_scratch(shelf->device);
            rig = ks_rig_create(shelf->device, family, lease->shape, err);
        }
        if (!rig)
            return NULL;
        held = g_new(struct held_rig, 1);
        *held = (struct held_rig){.ranking = lease->ranking, .rig = rig};
    }
    held->reference = lease->reference.instance;
    g_queue_push_head(&shelf->rigs, held);
    return held->rig;
}

bool ks_shelf_make_room(struct ks_shelf *shelf)
{
    guint before = shelf->rigs.length;

    trim_rigs(shelf, 1, G_MAXDOUBLE);
    return shelf->rigs.length < before;
}

void ks_shelf_drop_rig(struct ks_shelf *shelf)
{
    free_held(g_queue_pop_head(&shelf->rigs));
}

bool ks_shelf_is_full(const struct ks_shelf *shelf)
{
    return g_hash_table_size(shelf->kernels) >= MAX_KERNELS ||
           shelf->kernel_bytes >= MAX_KERNEL_BYTES;
}
