/* plain_attention.h - attention for one query, in fp64. It is C as well as HIP, so that it can be
 * checked on a host. The includer defines KS_DEVICE, and KS_LOAD(buffer, index) for an element. */
#ifndef KS_CK_FMHA_PLAIN_ATTENTION_H
#define KS_CK_FMHA_PLAIN_ATTENTION_H
#include "attention.h"

enum { KS_MAX_HDIM = 256 };

struct ks_query {
    long long sequence, position, head;
};

/* The key on the query's diagonal. With no mask, ALiBi counts from the bottom right. */
KS_DEVICE long long diagonal_of(const struct ks_attention *p, struct ks_query query)
{
    return query.position + (p->mask == KS_MASK_TOP_LEFT ? 0 : p->seqlen_k - p->seqlen_q);
}

KS_DEVICE bool is_visible(const struct ks_attention *p, struct ks_query query, long long key)
{
    const long long ahead = key - diagonal_of(p, query);

    return p->mask == KS_MASK_NONE || ((p->window_left < 0 || -ahead <= p->window_left) &&
                                       (p->window_right < 0 || ahead <= p->window_right));
}

KS_DEVICE double bias_of(const struct ks_attention *p, struct ks_query query, long long key)
{
    const long long row = (query.sequence * p->heads_q + query.head) * p->seqlen_q + query.position;

    if (p->bias != KS_BIAS_ALIBI)
        return p->bias == KS_BIAS_NONE ? 0 : KS_LOAD(p->biases, row * p->seqlen_k + key);

    const double slope = p->slopes[query.head];
    /* Under a causal mask CK counts from the first key, which shows only in the log sum. */
    if (p->mask != KS_MASK_NONE && p->window_left < 0 && p->window_right == 0)
        return slope * key;
    return -slope * fabs((double)(key - diagonal_of(p, query)));
}

/* Set the hdim_v outputs and return the log sum: zeros and -infinity if no key is visible. */
KS_DEVICE double attend(const struct ks_attention *p, bool is_row_major, struct ks_query query,
                        double *out)
{
    const long long row = (query.sequence * p->seqlen_q + query.position) * p->heads_q + query.head;
    const long long head = query.head / (p->heads_q / p->heads_k);
    double most = -INFINITY, total = 0;

    for (int d = 0; d < p->hdim_v; d++)
        out[d] = 0;
    for (long long key = 0; key < p->seqlen_k; key++) {
        const long long token = query.sequence * p->seqlen_k + key, at = token * p->heads_k + head;
        double dot = 0;

        if (!is_visible(p, query, key))
            continue;
        for (int d = 0; d < p->hdim_q; d++)
            dot += KS_LOAD(p->q, row * p->hdim_q + d) * KS_LOAD(p->k, at * p->hdim_q + d);

        const double score = dot / sqrt((double)p->hdim_q) + bias_of(p, query, key);
        const double top = fmax(most, score), decay = exp(most - top), weight = exp(score - top);
        for (int d = 0; d < p->hdim_v; d++) {
            const long long index = is_row_major
                                        ? at * p->hdim_v + d
                                        : (head * p->hdim_v + d) * p->batch * p->seqlen_k + token;

            out[d] = out[d] * decay + weight * KS_LOAD(p->v, index);
        }
        total = total * decay + weight;
        most = top;
    }
    for (int d = 0; total > 0 && d < p->hdim_v; d++)
        out[d] /= total;
    return most + log(total);
}
#endif
