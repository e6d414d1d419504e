/* attention.h - one attention problem, as family.yaml lays it out. */
#ifndef KS_CK_FMHA_ATTENTION_H
#define KS_CK_FMHA_ATTENTION_H

/* CK's own numbers. */
enum { KS_MASK_NONE, KS_MASK_TOP_LEFT, KS_MASK_BOTTOM_RIGHT };
enum { KS_BIAS_NONE, KS_BIAS_ELEMENTWISE, KS_BIAS_ALIBI };

/* O, Q, K and a row-major V are [batch][sequence][head][hdim], and a column-major V is
 * [head][hdim][batch][sequence]. Biases are [batch][head][query][key], and log sums
 * [head][batch][query]. */
struct ks_attention {
    void *o;
    float *log_sums;
    const void *q, *k, *v, *biases;
    const float *slopes;
    const int *starts_q, *starts_k;
    int batch, heads_q, heads_k, seqlen_q, seqlen_k, hdim_q, hdim_v;
    int mask, window_left, window_right, bias, lse;
};

/* The family's arguments, as an entry's parameters and then as that struct. */
#define KS_ATTENTION_PARAMETERS                                                                \
    void *o, float *log_sums, const void *q, const void *k, const void *v, const void *biases, \
        const float *slopes, const int *starts_q, const int *starts_k, int batch, int heads_q, \
        int heads_k, int seqlen_q, int seqlen_k, int hdim_q, int hdim_v, int mask,             \
        int window_left, int window_right, int bias, int lse
#define KS_ATTENTION_FROM_PARAMETERS                                                       \
    {                                                                                      \
        o, log_sums, q, k, v, biases, slopes, starts_q, starts_k, batch, heads_q, heads_k, \
            seqlen_q, seqlen_k, hdim_q, hdim_v, mask, window_left, window_right, bias, lse \
    }
#endif
