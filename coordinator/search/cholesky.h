/* cholesky.h - the lower factor L of a matrix L L' that grows a row at a time. */
#ifndef KS_CHOLESKY_H
#define KS_CHOLESKY_H
#include "coordinator/search/gaussian.h"

typedef double ks_triangle[KS_MAX_POINTS][KS_MAX_POINTS];

double ks_dot(const double *a, const double *b, size_t count);

/* Row `last` holds the matrix's, and becomes the factor's. `noise` is added to its diagonal. */
void ks_cholesky_extend(ks_triangle factor, size_t last, double noise);

/* Solve L x = b in place, where b is 0 before `first`. */
void ks_cholesky_solve(ks_triangle factor, double *b, size_t first, size_t count);

/* Solve L' x = b in place. */
void ks_cholesky_solve_back(ks_triangle factor, double *b, size_t count);
#endif
