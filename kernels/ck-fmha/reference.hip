/* reference.hip - attention with one query to a thread. It uses nothing of CK. */
#include <hip/hip_runtime.h>

#include "../common/gpu_element.h"

#define KS_LOAD(buffer, index) double(ks::widen(static_cast<const ks::Element *>(buffer)[index]))
#include "plain_attention.h"

static __global__ void attend_all(ks_attention p)
{
    const long long row = blockIdx.x * (long long)blockDim.x + threadIdx.x;
    const ks_query query = {row / p.heads_q / p.seqlen_q, row / p.heads_q % p.seqlen_q,
                            row % p.heads_q};
    double out[KS_MAX_HDIM];

    if (query.sequence >= p.batch)
        return;

    const double log_sum = attend(&p, v_is_row_major, query, out);
    for (int d = 0; d < p.hdim_v; d++)
        static_cast<ks::Element *>(p.o)[row * p.hdim_v + d] = ks::narrow<ks::Element>(out[d]);
    if (p.lse)
        p.log_sums[(query.head * p.batch + query.sequence) * p.seqlen_q + query.position] = log_sum;
}

int attention_reference(KS_ATTENTION_PARAMETERS, hipStream_t stream)
{
    const ks_attention p = KS_ATTENTION_FROM_PARAMETERS;
    const long long rows = (long long)p.batch * p.seqlen_q * p.heads_q;

    if (p.hdim_v > KS_MAX_HDIM || p.heads_q % p.heads_k)
        return 1;
    attend_all<<<(rows + 63) / 64, 64, 0, stream>>>(p);
    return hipGetLastError();
}
