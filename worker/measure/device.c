#include "worker/measure/device.h"

#include <stdarg.h>
#include <unistd.h>

struct ks_device *ks_device_find(enum ks_backend backend, struct ks_watch *watch,
                                 struct ks_error *err)
{
    struct ks_device *device =
        backend == KS_BACKEND_CPU ? ks_cpu_find() : ks_gpu_find(backend, err);

    if (device)
        device->watch = watch;
    return device;
}

void ks_device_release_scratch(struct ks_device *device)
{
    if (device->idle_scratch.start)
        device->ops->release(device, device->idle_scratch);
    device->idle_scratch = (struct ks_range){0};
}

void ks_device_fault(struct ks_device *device, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_vsnprintf(device->watch->fault, sizeof device->watch->fault, format, args);
    va_end(args);
    if (device->watch->on_fault)
        device->watch->on_fault(device->watch->fault);
    _exit(1);
}
