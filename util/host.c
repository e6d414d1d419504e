#include "util/host.h"

#include <glib.h>
#include <math.h>
#include <sched.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "util/file.h"

/* The least value of a cgroup v2 limit, "N" or "N PERIOD", from our group up to the root. */
static double group_limit(const char *name)
{
    g_autofree char *groups = ks_file_read("/proc/self/cgroup", 1 << 16, NULL, NULL);
    char *group = groups ? strstr(groups, "0::/") : NULL;
    double least = INFINITY;

    if (!group)
        return least;
    group += strlen("0::");
    for (char *end = strchrnul(group, '\n'); end; end = strrchr(group, '/')) {
        *end = '\0';
        g_autofree char *path = g_strdup_printf("/sys/fs/cgroup%s/%s", group, name);
        g_autofree char *text = ks_file_read(path, 256, NULL, NULL);
        char *rest = NULL;
        double limit = text ? g_ascii_strtod(text, &rest) : 0;

        if (limit > 0)
            least = fmin(least, limit / fmax(g_ascii_strtod(rest, NULL), 1));
    }
    return least;
}

int ks_host_cores(void)
{
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);

    return (int)fmin((double)cores, ceil(group_limit("cpu.max")));
}

int64_t ks_host_memory_bytes(void)
{
    return (int64_t)fmin((double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE),
                         group_limit("memory.max"));
}

void ks_host_raise_file_limit(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = MIN(limit.rlim_max, MAX(limit.rlim_cur, 65536));
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}
