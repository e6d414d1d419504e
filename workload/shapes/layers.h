/* layers.h - the GEMMs and the attention of one rank of a transformer, split as vLLM splits it. */
#ifndef KS_LAYERS_H
#define KS_LAYERS_H
#include "workload/shapes/list.h"
#include "workload/shapes/sizes.h"

#define KS_DEFAULT_TOKENS "1,32,512,4096"
#define KS_DEFAULT_CONTEXT 4096
#define KS_MAX_TOKENS (1L << 30)
#define KS_MAX_TP 4096
#define KS_MAX_DECODE_TOKENS 256 /* a step with more is taken for one sequence's prefill */

struct ks_serving {
    struct ks_sizes tokens; /* in one step */
    long tp, context;
    bool is_expert_parallel, is_unfused;
    bool has_whole_mlps; /* each as one shape, in place of its products */
};

/* From the config.json at `path`. A weight is a number of layers. Errors are EINVAL. */
struct ks_shape_list *ks_layers_derive(const char *path, const struct ks_serving *serving,
                                       GPtrArray *notes, struct ks_error *err);
#endif
