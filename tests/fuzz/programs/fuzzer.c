/* libFuzzer's entry. $KS_FUZZ_TARGET names the target, and $XDG_CACHE_HOME is its scratch folder.
 */
#include <glib.h>
#include <stdint.h>

#include "tests/fuzz/targets.h"
#include "workload/profile/rules.h"

#define USES_OF_RULES 10000 /* they remember every operator's name */

/* Loading the rules would take nine tenths of a profile's time, so the linker puts these in place
 * of ks_op_rules_load and ks_op_rules_destroy. */
struct ks_op_rules *load_rules(struct ks_error *err) __asm__("__real_ks_op_rules_load");
void destroy_rules(struct ks_op_rules *rules) __asm__("__real_ks_op_rules_destroy");
struct ks_op_rules *lend_rules(struct ks_error *err) __asm__("__wrap_ks_op_rules_load");
void return_rules(struct ks_op_rules *rules) __asm__("__wrap_ks_op_rules_destroy");

struct ks_op_rules *lend_rules(struct ks_error *err)
{
    static struct ks_op_rules *rules;
    static size_t uses;

    if (uses++ % USES_OF_RULES == 0) {
        destroy_rules(rules);
        rules = load_rules(err);
    }
    return rules;
}

void return_rules(struct ks_op_rules *rules)
{
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *folder = g_getenv("XDG_CACHE_HOME");
    struct ks_error err;

    g_assert(folder);
    fuzz_try(fuzz_find(g_getenv("KS_FUZZ_TARGET")), (struct ks_bytes){data, size}, folder, &err);
    return 0;
}
