/* libFuzzer's entry. $KS_FUZZ_TARGET names the target, and $KS_FUZZ_FILE is where inputs are put.
 */
#include <glib.h>
#include <stdint.h>

#include "tests/fuzz/targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct fuzz_target *target = fuzz_targets;
    struct ks_error err;

    while (target->name && g_strcmp0(target->name, g_getenv("KS_FUZZ_TARGET")) != 0)
        target++;
    g_assert(target->name);
    fuzz_try(target, (struct ks_bytes){data, size}, g_getenv("KS_FUZZ_FILE"), &err);
    return 0;
}
