#include "worker/measure/solo.h"

#include "generator/unit.h"
#include "util/blobs.h"
#include "worker/measure/entrant.h"
#include "worker/measure/health.h"
#include "worker/measure/lease.h"
#include "worker/measure/lock.h"

static int choose_device(struct ks_device *device, const struct ks_model *wanted,
                         const struct ks_target *target, struct ks_error *err)
{
    for (size_t i = device->found_count; i-- > 0;) {
        const struct ks_device_info *info = &device->found[i];
        bool has_wanted = device->info && ks_model_equal(&device->info->model, wanted);
        struct ks_target own;

        if (ks_target_parse(info->model.arch, &own, NULL) == 0 &&
            g_str_equal(own.processor, target->processor) &&
            (!has_wanted || ks_model_equal(&info->model, wanted)))
            device->info = info;
    }
    return device->info ? 0
                        : ks_fail(err, ENODEV, "the row's arch is %s, and this device's is %s",
                                  wanted->arch, device->found->model.arch);
}

static int launch_plainly(struct ks_shelf *shelf, const struct ks_solo *solo, struct ks_error *err)
{
    const struct ks_entry *entry = solo->lease.entries;
    bool is_library =
        ks_unit_recipe(ks_shelf_family(shelf, solo->plan.plan), entry->instance).is_library;
    struct ks_rig *rig = ks_shelf_rig(shelf, &solo->lease, err);
    struct ks_verdict verdict = {0};
    struct ks_entrant *entrant;
    struct ks_kernel kernel;

    if (!rig || ks_rig_fill(rig, (uint64_t)solo->lease.seed, err) < 0 ||
        ks_shelf_kernel(shelf, &entry->artifact, is_library, &kernel, err) < 0 ||
        !(entrant = ks_entrant_create(rig, entry->instance, KS_PHASE_INSTANCE, &kernel, 0, err)))
        return -1;
    for (int64_t i = 0; i < solo->launches && verdict.status == KS_OK; i++) {
        ks_rig_restore(rig, 1);
        ks_entrant_call(entrant, false, &verdict);
    }
    ks_entrant_destroy(entrant);
    solo->on_results(
        &(struct ks_results){.outcomes = &(struct ks_outcome){entry->instance, verdict.status,
                                                              verdict.cause, verdict.detail},
                             .outcome_count = 1});
    return 0;
}

static int measure(struct ks_device *device, struct ks_shelf *shelf, const struct ks_solo *solo,
                   struct ks_error *err)
{
    double health_us;

    /* This also raises an idle GPU's clocks. */
    if (ks_health_check(device, &health_us, err) < 0)
        return -1;
    if (*ks_lease_measure(device, shelf, &solo->lease, solo->on_results))
        return ks_fail(err, ENOENT, "an artifact has gone from the cache; try again");
    return 0;
}

int ks_solo_run(const struct ks_solo *solo, struct ks_error *err)
{
    /* Like a runner's, these last as long as the process. */
    static struct {
        struct ks_watch watch;
        struct ks_device *device;
        struct ks_shelf *shelf;
        GBytes *support;
    } kept;
    struct ks_device *device;
    struct ks_target target;

    kept.watch.on_fault = solo->on_fault;
    if (ks_target_parse(solo->plan.arch, &target, err) < 0 ||
        !(device = kept.device = ks_device_find(target.backend, &kept.watch, err)) ||
        choose_device(device, solo->model, &target, err) < 0)
        return -1;
    solo->on_device(device->info);
    struct ks_shelf *shelf = kept.shelf = ks_shelf_create(device);
    int lock = ks_lock_open(device->info->address, err);

    if (lock < 0 || ks_shelf_add_plan(shelf, &solo->plan, err) < 0 || ks_lock_take(lock, err) < 0)
        return -1;
    device->ops->open(device, (size_t)(device->info - device->found));
    if (device->ops->load_support) {
        if (!(kept.support = ks_blob_get(solo->lease.support.blob)))
            return ks_fail(err, ENOENT, "the checking kernels have gone from the cache; try again");
        device->ops->load_support(device, g_bytes_get_data(kept.support, NULL));
    }
    int status =
        solo->launches ? launch_plainly(shelf, solo, err) : measure(device, shelf, solo, err);

    ks_lock_give(lock);
    return status;
}
