/* The CPU as a device. */
#include <pthread.h>
#include <string.h>

#include "device.h"
#include "host.h"

static char name[KS_HOST_NAME_BYTES];
static struct device cpu = {{name}};

static void describe_cpu(void)
{
    ks_host_processor(name);
    cpu.model.arch = ks_host_arch();
}

int device_find(struct device **device)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, describe_cpu);
    *device = &cpu;
    return KSWEEP_OK;
}

/* The levels of x86 sort by name. The loader refuses code for another kind of CPU. */
bool device_runs(const struct device *device, const char *arch)
{
    return strcmp(device->model.arch, arch) >= 0;
}

int device_zero(void *memory, size_t bytes, void *stream)
{
    memset(memory, 0, bytes);
    return KSWEEP_OK;
}

int device_upload(void *memory, const void *from, size_t bytes, void *stream)
{
    memcpy(memory, from, bytes);
    return KSWEEP_OK;
}

bool device_is_capturing(void *stream)
{
    return false;
}

int device_load_module(struct device *device, int code)
{
    return fail(KSWEEP_FAILED, "a CPU has no modules");
}

int device_launch(struct device *device, const struct call *call, void *const *addresses,
                  void **values, void *stream)
{
    return device_load_module(device, call->variant->code);
}
