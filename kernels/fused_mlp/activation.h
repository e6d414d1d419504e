/* activation.h - both activations are x * sigmoid(s(x)), with the macro is_gelu choosing s. */
#ifndef KS_FUSED_MLP_ACTIVATION_H
#define KS_FUSED_MLP_ACTIVATION_H

/* For `type` float or double. GELU's (1 + tanh(u)) / 2 is sigmoid(2 u). */
#define SIGMOID_ARGUMENT(type, x) \
    (is_gelu ? (x) * ((type)1.5957691216057308 + (type)0.07135481627260025 * (x) * (x)) : (x))

#endif
