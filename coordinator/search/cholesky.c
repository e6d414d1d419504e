#include "coordinator/search/cholesky.h"

#include <math.h>

double ks_dot(const double *a, const double *b, size_t count)
{
    double sums[4] = {0};
    size_t i = 0;

    for (; i + 4 <= count; i += 4)
        for (size_t lane = 0; lane < 4; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    for (; i < count; i++)
        sums[0] += a[i] * b[i];
    return sums[0] + sums[1] + sums[2] + sums[3];
}

void ks_cholesky_solve(ks_triangle factor, double *b, size_t first, size_t count)
{
    for (size_t i = first; i < count; i++)
        b[i] = (b[i] - ks_dot(factor[i] + first, b + first, i - first)) / factor[i][i];
}

void ks_cholesky_solve_back(ks_triangle factor, double *b, size_t count)
{
    for (size_t i = count; i-- > 0;) {
        b[i] /= factor[i][i];
        for (size_t j = 0; j < i; j++)
            b[j] -= factor[i][j] * b[i];
    }
}

void ks_cholesky_extend(ks_triangle factor, size_t last, double noise)
{
    double *row = factor[last];

    ks_cholesky_solve(factor, row, 0, last);
    row[last] = sqrt(fmax(row[last] - ks_dot(row, row, last), 0) + noise);
}
