#include "worker/measure/twin.h"

struct ks_hash ks_twin_key(const struct ks_problem *problem, const struct ks_entry *entry)
{
    g_autofree struct ks_call *call = g_new0(struct ks_call, 1);
    struct ks_hasher hasher;

    ks_hasher_init(&hasher);
    ks_hasher_add_text(&hasher, entry->artifact.blob);
    ks_hasher_add_text(&hasher, entry->artifact.symbol);
    if (ks_problem_call(problem, entry->instance, call, NULL) < 0) {
        ks_hasher_add(&hasher, &entry->instance, sizeof entry->instance);
        return ks_hasher_finish(&hasher);
    }
    for (const struct ks_launch *launch = call->launches;
         launch < call->launches + call->launch_count; launch++) {
        int64_t rest[] = {(int64_t)launch->kernel, launch->shared_bytes, launch->overlap};

        ks_hasher_add(&hasher, launch->grid, sizeof launch->grid);
        ks_hasher_add(&hasher, launch->block, sizeof launch->block);
        ks_hasher_add(&hasher, launch->cluster, sizeof launch->cluster);
        ks_hasher_add(&hasher, rest, sizeof rest);
    }
    for (const struct ks_argument *argument = call->arguments;
         argument < call->arguments + call->count; argument++) {
        double buffer[] = {(double)argument->extent, argument->fill_min, argument->fill_max};

        if (argument->signature.role == KS_SCALAR)
            ks_hasher_add(&hasher, argument->scalar,
                          (size_t)argument->signature.type->format.bytes);
        else if (argument->signature.role == KS_TENSOR_MAP)
            ks_hasher_add(&hasher, &argument->map, sizeof argument->map); /* it has no padding */
        else
            ks_hasher_add(&hasher, buffer, sizeof buffer);
        /* A formula for scratch may use any parameter. */
        if (argument->signature.role == KS_SCRATCH && argument->fill == KS_FILL_FORMULA)
            ks_hasher_add(&hasher, &entry->instance, sizeof entry->instance);
    }
    return ks_hasher_finish(&hasher);
}
