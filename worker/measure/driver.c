#include "worker/measure/driver.h"

#include <string.h>

#include "util/intern.h"
#include "util/library.h"
#include "worker/measure/vendors.h"

#define SYMBOL(member, name, optional) {#name, offsetof(struct ks_driver, member), optional},
static const struct ks_symbol cuda_symbols[] = {KS_CUDA_FUNCTIONS(SYMBOL)};
static const struct ks_symbol hip_symbols[] = {KS_HIP_FUNCTIONS(SYMBOL)};

static const struct runtime {
    struct ks_dialect dialect;
    const struct ks_symbol *symbols;
    size_t symbol_count;
    int absent_code; /* besides KS_GPU_NO_DEVICE, how it may start on a host with no GPU */
    const char *variable;
    const char *names[4], *folders[4];
} runtimes[] = {
    [KS_BACKEND_CUDA] = {.dialect = {.name = "CUDA",
                                     .units = KS_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
                                     .l2_bytes = KS_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE,
                                     .clock_khz = KS_CU_DEVICE_ATTRIBUTE_CLOCK_RATE,
                                     .memory_clock_khz = KS_CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE,
                                     .memory_bus_bits =
                                         KS_CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH,
                                     .shared_bytes =
                                         KS_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
                                     .static_shared_bytes = KS_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                                     .host_flags = KS_CU_MEMHOSTALLOC_DEVICEMAP},
                         .symbols = cuda_symbols,
                         .symbol_count = G_N_ELEMENTS(cuda_symbols),
                         .absent_code = KS_CUDA_ERROR_STUB_LIBRARY,
                         .variable = "KSWEEP_CUDA",
                         .names = {"libcuda.so.1"},
                         .folders = {"/usr/local/nvidia/lib64"}},
    [KS_BACKEND_HIP] = {.dialect = {.name = "HIP",
                                    .units = KS_hipDeviceAttributeMultiprocessorCount,
                                    .l2_bytes = KS_hipDeviceAttributeL2CacheSize,
                                    .clock_khz = KS_hipDeviceAttributeClockRate,
                                    .memory_clock_khz = KS_hipDeviceAttributeMemoryClockRate,
                                    .memory_bus_bits = KS_hipDeviceAttributeMemoryBusWidth,
                                    .shared_bytes = KS_hipDeviceAttributeMaxSharedMemoryPerBlock,
                                    .static_shared_bytes = KS_HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                                    .event_flags = KS_hipEventDisableSystemFence,
                                    .host_flags =
                                        KS_hipHostMallocCoherent | KS_hipHostMallocMapped},
                        .symbols = hip_symbols,
                        .symbol_count = G_N_ELEMENTS(hip_symbols),
                        /* What a process's first call gives if the layer below cannot start. */
                        .absent_code = KS_hipErrorInvalidDevice,
                        .variable = "KSWEEP_HIP",
                        .names = {"libamdhip64.so.7", "libamdhip64.so.6"},
                        .folders = {"$ROCM_PATH/lib", "/opt/rocm/lib"}},
};

const char *ks_driver_error(const struct ks_driver *driver, int code)
{
    const char *words = NULL;

    driver->error_string(code, &words);
    g_autofree char *text =
        g_strdup_printf("%s error %d (%s)", driver->dialect->name, code, words ? words : "unknown");
    return ks_intern(text);
}

int ks_driver_load(enum ks_backend backend, struct ks_driver *driver, struct ks_error *err)
{
    const struct runtime *runtime = &runtimes[backend];
    const char *name = runtime->dialect.name;
    int devices = 0;

    *driver = (struct ks_driver){.dialect = &runtime->dialect};
    void *library = ks_library_open(runtime->variable, runtime->names, runtime->folders, err);
    if (!library && g_getenv(runtime->variable))
        return ks_fail(err, EIO, "%s", err->text);
    if (!library)
        return ks_fail(err, ENODEV, "no %s runtime was found", name);
    if (ks_library_bind(library, runtime->symbols, runtime->symbol_count, driver, err) < 0)
        return ks_fail(err, EIO, "the %s runtime is too old: %s", name, err->text);
    int code = driver->init(0);
    if (!code)
        code = driver->device_count(&devices);
    if (code == KS_GPU_NO_DEVICE || code == runtime->absent_code || (!code && !devices))
        return ks_fail(err, ENODEV, "the %s runtime sees no device", name);
    if (code)
        return ks_fail(err, EIO, "the %s runtime does not start: %s", name,
                       ks_driver_error(driver, code));
    return 0;
}

/* 0 where the runtime does not say. */
static int attribute(const struct ks_driver *driver, int number, int device)
{
    int value = 0;

    return driver->device_attribute(&value, number, device) ? 0 : value;
}

static int read_arch(const struct ks_driver *driver, int device, char *arch, size_t size)
{
    _Alignas(8) char properties[KS_HIP_PROPERTIES_BYTES] = "";

    if (!driver->device_properties) {
        g_snprintf(arch, size, "sm_%d%d",
                   attribute(driver, KS_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device),
                   attribute(driver, KS_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
        return 0;
    }
    int code = driver->device_properties(properties, device);
    g_strlcpy(arch, properties + KS_HIP_ARCH_NAME_OFFSET, size);
    return code;
}

/* By UUID on NVIDIA, where the partitions of one card share a PCI address. */
static int read_address(const struct ks_driver *driver, int device, char *address, size_t size)
{
    unsigned char uuid[16] = {0};

    if (!driver->device_uuid)
        return driver->device_bus(address, (int)size, device);
    int code = driver->device_uuid(uuid, device);
    size_t at = g_strlcpy(address, "GPU", size);
    for (int i = 0; i < 16; i++)
        at += g_snprintf(address + at, size - at, "%s%02x",
                         i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "", uuid[i]);
    return code;
}

int ks_driver_describe(const struct ks_driver *driver, int ordinal, struct ks_device_info *info,
                       struct ks_gpu_facts *facts, struct ks_error *err)
{
    const struct ks_dialect *dialect = driver->dialect;
    char name[256] = "", arch[256] = "", address[64] = "";
    struct ks_target target;
    size_t memory_bytes = 0;
    int device = 0, version = 0;
    int code = driver->device_get(&device, ordinal);

    code = code ? code : driver->device_name(name, sizeof name, device);
    code = code ? code : driver->device_memory(&memory_bytes, device);
    code = code ? code : read_arch(driver, device, arch, sizeof arch);
    code = code ? code : read_address(driver, device, address, sizeof address);
    code = code ? code : driver->version(&version);
    if (code)
        return ks_fail(err, EIO, "cannot read the properties of GPU %d: %s", ordinal,
                       ks_driver_error(driver, code));
    if (ks_target_parse(arch, &target, err) < 0)
        return ks_fail(err, EIO, "GPU %d (%s): %s", ordinal, name, err->text);

    int units = attribute(driver, dialect->units, device);
    double clock_khz = attribute(driver, dialect->clock_khz, device);
    double memory_clock_khz = attribute(driver, dialect->memory_clock_khz, device);
    double cycles = 1e3 * clock_khz * units;
    g_autofree char *runtime =
        target.backend == KS_BACKEND_HIP
            ? g_strdup_printf("HIP %d.%d", version / 10000000, version / 100000 % 100)
            : g_strdup_printf("CUDA %d.%d", version / 1000, version / 10 % 100);
    *info = (struct ks_device_info){
        .model = {.name = ks_intern(*name ? name : target.processor),
                  .backend = ks_backend_name(target.backend),
                  .arch = ks_intern(target.arch),
                  .units = MAX(units, 1),
                  .memory_bytes = (int64_t)memory_bytes,
                  .peak_flops_32 = cycles * (double)target.unit_flops_32,
                  .peak_flops_16 = cycles * (double)target.unit_flops_16,
                  .peak_flops_8 = cycles * (double)target.unit_flops_8,
                  .peak_bytes = 1e3 * memory_clock_khz *
                                attribute(driver, dialect->memory_bus_bits, device) / 8 *
                                (double)target.memory_rate,
                  .peak_margin = 1,
                  .clock_mhz = clock_khz / 1e3,
                  .memory_clock_mhz = memory_clock_khz / 1e3},
        .address = ks_intern(address),
        .driver = ks_intern(runtime)};
    *facts = (struct ks_gpu_facts){.handle = device,
                                   .shared_bytes = attribute(driver, dialect->shared_bytes, device),
                                   .cache_bytes = attribute(driver, dialect->l2_bytes, device) +
                                                  target.hidden_cache_bytes};
    return 0;
}
