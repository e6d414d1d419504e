/* gated.h - the part of a plan that makes one element of h from the gate's sum and the up one. */
#ifndef KS_FUSED_MLP_GATED_H
#define KS_FUSED_MLP_GATED_H
#include "../common/row_math.h"
#include "activation.h"

namespace ks
{

struct GatedProduct {
    static constexpr int b_parts = 2;

    static KS_DEVICE float combine(const float (&parts)[b_parts])
    {
        const float gate = parts[0];

        return gate * inverse(1 + exponential(-SIGMOID_ARGUMENT(float, gate))) * parts[1];
    }
};

} // namespace ks
#endif
