/* A GPU as a device. Modules are loaded for each context (CUDA) or device (HIP) on first use. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "driver.h"

struct module {
    atomic_bool is_loaded;
    void *handle, *functions[KS_MAX_LAUNCHES];
};

struct gpu {
    struct device device;
    unsigned long long key;
    struct description description;
    struct gpu *next;
    struct module modules[];
};

static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;
static struct gpu *_Atomic gpus;

static struct gpu *known(unsigned long long key)
{
    struct gpu *gpu = atomic_load(&gpus);

    while (gpu && gpu->key != key)
        gpu = gpu->next;
    return gpu;
}

static int add_gpu(unsigned long long key)
{
    struct gpu *gpu = calloc(1, sizeof *gpu + (size_t)code_count * sizeof *gpu->modules);

    if (!gpu)
        return fail(KSWEEP_FAILED, "out of memory");
    struct description *found = &gpu->description;
    int status = driver_describe(found);

    if (status) {
        free(gpu);
        return status;
    }
    gpu->device.model = (struct model){found->name, found->arch, found->units};
    gpu->key = key;
    gpu->next = atomic_load(&gpus);
    atomic_store(&gpus, gpu);
    return KSWEEP_OK;
}

int device_find(struct device **device)
{
    unsigned long long key = 0;
    int status = driver_current(&key);

    if (!status && !known(key)) {
        pthread_mutex_lock(&changing);
        status = known(key) ? KSWEEP_OK : add_gpu(key);
        pthread_mutex_unlock(&changing);
    }
    *device = (struct device *)known(key);
    return status;
}

/* A device says sm_90 where its code is for sm_90a. */
bool device_runs(const struct device *device, const char *arch)
{
    size_t length = strlen(device->model.arch);

    return !strncmp(arch, device->model.arch, length) &&
           (!arch[length] || (arch[0] == 's' && arch[length] >= 'a'));
}

int device_zero(void *memory, size_t bytes, void *stream)
{
    return driver_check(driver.zero(memory, 0, bytes, stream), "zero a buffer");
}

int device_upload(void *memory, const void *from, size_t bytes, void *stream)
{
    if (device_is_capturing(stream))
        return fail(KSWEEP_BAD_ARGUMENT,
                    "this kernel's scratch is filled from the host, which cannot be captured; call "
                    "it once before the capture, with a dedicated workspace");
    int code = driver.upload(memory, from, bytes, stream);

    return driver_check(code ? code : driver.finish(stream), "fill the workspace");
}

bool device_is_capturing(void *stream)
{
    int status = 0;

    return driver.is_capturing(stream, &status) || status;
}

static int load(const struct gpu *gpu, const struct code *code, struct module *module)
{
    int status = module->handle
                     ? KSWEEP_OK
                     : driver_check(driver.load(&module->handle, code->image), "load a kernel");

    for (int i = 0; !status && code->symbols[i]; i++) {
        void **function = &module->functions[i];

        status = driver_check(driver.function(function, module->handle, code->symbols[i]),
                              "find a kernel in its module");
        status = status ? status : driver_allow(*function, &gpu->description);
    }
    atomic_store(&module->is_loaded, !status);
    return status;
}

int device_load_module(struct device *device, int code)
{
    struct gpu *gpu = (struct gpu *)device;
    struct module *module = &gpu->modules[code];

    if (atomic_load(&module->is_loaded))
        return KSWEEP_OK;
    pthread_mutex_lock(&changing);
    int status = atomic_load(&module->is_loaded) ? KSWEEP_OK : load(gpu, &codes[code], module);

    pthread_mutex_unlock(&changing);
    return status;
}

static int set_variable(const struct module *module, const char *symbol, const void *from,
                        size_t bytes, void *stream)
{
    void *address = NULL;
    size_t room = 0;
    int code = driver.variable(&address, &room, module->handle, symbol);

    if (!code && room < bytes)
        return fail(KSWEEP_NO_KERNEL, "the kernel's variable %s is too small for this shape",
                    symbol);
    return driver_check(code ? code : driver.copy(address, from, bytes, stream),
                        "set a kernel's variable");
}

int device_launch(struct device *device, const struct call *call, void *const *addresses,
                  void **values, void *stream)
{
    const struct module *module = &((struct gpu *)device)->modules[call->variant->code];
    _Alignas(64) char maps[call->sweep->parameter_count + 1][KS_MAP_BYTES];
    int status = device_load_module(device, call->variant->code);

    for (int i = 0, passed = 0; !status && i < call->sweep->parameter_count; i++) {
        const struct parameter *parameter = &call->sweep->parameters[i];
        const struct argument *argument = &call->arguments[i];

        if (parameter->symbol)
            status = set_variable(module, parameter->symbol, addresses[i],
                                  (size_t)argument->extent * parameter->format.bytes, stream);
        if (parameter->role == KS_TENSOR_MAP) {
            values[passed] = memset(maps[i], 0, KS_MAP_BYTES);
            if (argument->map.rank)
                status = driver_check(ks_encode_map(&driver.launchers, &argument->map,
                                                    parameter->type, parameter->format.bytes,
                                                    addresses[argument->map.of], maps[i]),
                                      "encode a tensor map");
        }
        passed += !parameter->is_withheld;
    }
    for (size_t i = 0; !status && i < call->launch_count; i++)
        status = driver_check(ks_queue_launch(&driver.launchers,
                                              module->functions[call->launches[i].kernel],
                                              &call->launches[i], stream, values),
                              "launch a kernel");
    return status;
}
