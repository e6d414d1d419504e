/* libFuzzer's entry. $KS_FUZZ_TARGET names the target.
 */
#include <glib.h>
#include <stdint.h>
#include <sys/mman.h>

#include "tests/fuzz/targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct fuzz_target *target = fuzz_targets;
    static char path[32];
    struct ks_error err;

    if (!*path)
        g_snprintf(path, sizeof path, "/proc/self/fd/%d", memfd_create("input", 0));
    while (target->name && g_strcmp0(target->name, g_getenv("KS_FUZZ_TARGET")) != 0)
        target++;
    g_assert(target->name);
    fuzz_try(target, (struct ks_bytes){data, size}, path, &err);
    return 0;
}
