#include "worker/measure/processor.h"

#include <glib.h>
#include <math.h>
#include <string.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "kernels/dispatch/host.h"
#include "util/clock.h"
#include "util/intern.h"

#define LINE_BYTES 64
#define CHAINS 12 /* enough independent sums to hide the latency of two FMA units */
#define STEPS 50000

const char *ks_processor_name(void)
{
    char name[KS_HOST_NAME_BYTES];

    ks_host_processor(name);
    return ks_intern(name);
}

#define MULTIPLY_ADD(name, bytes, attributes)                                   \
    attributes static float name(float factor)                                  \
    {                                                                           \
        typedef float vector __attribute__((vector_size(bytes)));               \
        vector sums[CHAINS];                                                    \
        float total = 0;                                                        \
        for (int i = 0; i < CHAINS; i++)                                        \
            sums[i] = (vector){0} + (float)i;                                   \
        for (int step = 0; step < STEPS; step++) {                              \
            _Pragma("GCC unroll 12") for (int i = 0; i < CHAINS; i++) sums[i] = \
                sums[i] * factor + factor;                                      \
        }                                                                       \
        for (int i = 1; i < CHAINS; i++)                                        \
            sums[0] += sums[i];                                                 \
        for (int lane = 0; lane < (bytes) / 4; lane++)                          \
            total += sums[0][lane];                                             \
        return total;                                                           \
    }

MULTIPLY_ADD(multiply_add_16, 16, )
#ifdef __x86_64__
MULTIPLY_ADD(multiply_add_32, 32, __attribute__((target("avx2,fma"))))
MULTIPLY_ADD(multiply_add_64, 64, __attribute__((target("avx512f"))))
#endif

double ks_processor_flops(int64_t vector_bytes)
{
    float (*multiply_add)(float) = multiply_add_16;
    volatile float factor = 0.5F;
    double least_s = INFINITY;

#ifdef __x86_64__
    if (vector_bytes > 16)
        multiply_add = vector_bytes == 32 ? multiply_add_32 : multiply_add_64;
#endif
    for (int i = 0; i < 16; i++) {
        double start_s = ks_now_s();

        factor = fminf(multiply_add(factor), 0.5F);
        least_s = fmin(least_s, ks_now_s() - start_s);
    }
    return 2.0 * CHAINS * STEPS * ((double)vector_bytes / sizeof(float)) / least_s;
}

double ks_processor_bandwidth(void)
{
    const size_t half = (size_t)4 << 20;
    g_autofree char *memory = memset(g_malloc(2 * half), 1, 2 * half);
    double least_s = INFINITY;

    for (int i = 0; i < 4; i++) {
        ks_processor_evict(memory, 2 * half);
        double start_s = ks_now_s();
        memcpy(memory + half, memory, half);
        __asm__ volatile("" : : "r"(memory) : "memory");
        least_s = fmin(least_s, ks_now_s() - start_s);
    }
    return 2.0 * (double)half / least_s;
}

#ifdef __x86_64__
static gpointer has_unordered_flush(gpointer unused)
{
    unsigned a, b, c, d;

    return GINT_TO_POINTER(__get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_CLFLUSHOPT));
}

void ks_processor_evict(const char *start, size_t bytes)
{
    /* Asked once, since a virtual machine traps cpuid. Plain clflush is far slower on Intel. */
    static GOnce once = G_ONCE_INIT;
    gboolean unordered = g_once(&once, has_unordered_flush, NULL) != NULL;

    for (size_t at = 0; at < bytes; at += LINE_BYTES) {
        if (unordered)
            __asm__ volatile("clflushopt %0" : : "m"(start[at]));
        else
            __asm__ volatile("clflush %0" : : "m"(start[at]));
    }
    __asm__ volatile("mfence" ::: "memory");
}
#elif defined(__aarch64__)
void ks_processor_evict(const char *start, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += LINE_BYTES)
        __asm__ volatile("dc civac, %0" : : "r"(start + at));
    __asm__ volatile("dsb sy" ::: "memory");
}
#else
#error "ksweep runs on x86-64 and AArch64"
#endif
