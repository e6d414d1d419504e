/* host.h - the instruction set of this CPU. ksweep and the libraries that it exports both use this.
 */
#ifndef KS_DISPATCH_HOST_H
#define KS_DISPATCH_HOST_H

static inline const char *ks_host_arch(void)
{
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return "x86-64";
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512vl"))
        return "x86-64-v3";
    return "x86-64-v4";
#elif defined(__aarch64__)
    return "aarch64";
#else
    return "generic";
#endif
}
#endif
