/* Allocations, copies, and what the cache holds. */
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "tests/hip/runtime/gpu.h"

/* The Infinity Cache, and the L2 of all eight dies. */
#define CACHE_BYTES ((size_t)(256 + 32) << 20)

struct allocation {
    char *start;
    size_t bytes;
    bool is_host;
};

static GSList *allocations;
static size_t used_bytes;
static size_t traffic_bytes = CACHE_BYTES;
static GHashTable *last_seen; /* for the start of each access, the traffic up to its end */

static struct allocation *holder(const void *start, size_t bytes)
{
    for (GSList *link = allocations; link; link = link->next) {
        struct allocation *allocation = link->data;
        size_t offset = (size_t)start - (size_t)allocation->start;

        if (offset < allocation->bytes && bytes <= allocation->bytes - offset)
            return allocation;
    }
    return NULL;
}

void gpu_fault(const void *address)
{
    (void)fprintf(stderr, "Memory access fault by GPU node-%d on address %p.\n", gpu_current() + 2,
                  address);
    abort();
}

bool gpu_touch(const void *start, size_t bytes)
{
    if (!bytes)
        return false;
    if (!holder(start, bytes))
        gpu_fault(start);
    if (!last_seen)
        last_seen = g_hash_table_new(NULL, NULL);
    size_t since = traffic_bytes - GPOINTER_TO_SIZE(g_hash_table_lookup(last_seen, start));
    traffic_bytes += bytes;
    g_hash_table_insert(last_seen, (void *)start, GSIZE_TO_POINTER(traffic_bytes));
    return since < CACHE_BYTES;
}

/* Pages that nothing touches cost the host nothing. */
static hipError_t allocate(void **memory, size_t bytes, bool is_host)
{
    *memory = NULL;
    if (!bytes)
        return hipSuccess;
    void *start = bytes > GPU_MEMORY_BYTES - used_bytes
                      ? MAP_FAILED
                      : mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return hipErrorOutOfMemory;
    struct allocation allocation = {start, bytes, is_host};
    allocations = g_slist_prepend(allocations, g_memdup2(&allocation, sizeof allocation));
    used_bytes += bytes;
    *memory = start;
    return hipSuccess;
}

hipError_t hipMalloc(void **memory, size_t bytes)
{
    return allocate(memory, bytes, false);
}

hipError_t hipHostMalloc(void **memory, size_t bytes, unsigned flags)
{
    if (flags & ~(hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent))
        return hipErrorInvalidValue;
    if (!(flags & hipHostMallocCoherent))
        g_error("a running kernel would not see this host memory change");
    return allocate(memory, bytes, true);
}

hipError_t hipHostGetDevicePointer(void **address, void *memory, unsigned flags)
{
    struct allocation *allocation = holder(memory, 1);

    if (flags || !allocation || !allocation->is_host)
        return hipErrorInvalidValue;
    *address = memory;
    return hipSuccess;
}

hipError_t hipFree(void *memory)
{
    struct allocation *allocation = holder(memory, 1);

    if (!allocation || allocation->start != memory)
        return memory ? hipErrorInvalidValue : hipSuccess;
    munmap(memory, allocation->bytes);
    used_bytes -= allocation->bytes;
    allocations = g_slist_remove(allocations, allocation);
    g_free(allocation);
    return hipDeviceSynchronize();
}

static hipError_t queue_write(void *to, size_t bytes, hipStream_t stream)
{
    if (!holder(to, bytes))
        return hipErrorInvalidValue;
    if (!gpu_queue(stream))
        return hipErrorInvalidHandle;
    gpu_touch(to, bytes);
    gpu_spend(1);
    return hipSuccess;
}

hipError_t hipMemcpyHtoDAsync(void *to, void *from, size_t bytes, hipStream_t stream)
{
    hipError_t error = queue_write(to, bytes, stream);

    if (error == hipSuccess)
        memcpy(to, from, bytes);
    return error;
}

hipError_t hipMemcpyDtoDAsync(void *to, void *from, size_t bytes, hipStream_t stream)
{
    return holder(from, bytes) ? hipMemcpyHtoDAsync(to, from, bytes, stream) : hipErrorInvalidValue;
}

hipError_t hipMemsetD8Async(void *to, unsigned char value, size_t bytes, hipStream_t stream)
{
    hipError_t error = queue_write(to, bytes, stream);

    if (error == hipSuccess)
        memset(to, value, bytes);
    return error;
}
