/* order.h - comparisons for sorting. */
#ifndef KS_ORDER_H
#define KS_ORDER_H
#include <stdint.h>

/* -1, 0 or 1, where a difference could overflow or be rounded to 0. */
#define KS_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static inline int ks_order_integers(const void *a, const void *b)
{
    return KS_ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

static inline int ks_order_reals(const void *a, const void *b)
{
    return KS_ORDER(*(const double *)a, *(const double *)b);
}
#endif
