/* host.h - what this CPU is. ksweep and the libraries that it exports must agree, so both use this.
 */
#ifndef KS_DISPATCH_HOST_H
#define KS_DISPATCH_HOST_H
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#define KS_HOST_NAME_BYTES 256

static inline void ks_host_processor(char name[KS_HOST_NAME_BYTES])
{
    FILE *info = fopen("/proc/cpuinfo", "re");
    struct utsname system;
    char line[512];

    *name = '\0';
    while (info && !*name && fgets(line, sizeof line, info))
        (void)sscanf(line, "model name : %255[^\n]", name);
    if (info)
        fclose(info);
    for (size_t end = strlen(name); end && name[end - 1] == ' '; end--)
        name[end - 1] = '\0';
    if (!*name && uname(&system) == 0)
        snprintf(name, KS_HOST_NAME_BYTES, "%s", system.machine);
}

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
