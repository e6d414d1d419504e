/* Checks gemm in two types on shapes that were swept and on some that were not. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mine.h"

/* Small integers, which both types hold exactly. A bf16 is the upper half of a float. */
static void put(char *data, size_t bytes, int at, float number)
{
    memcpy(data + at * bytes, (char *)&number + sizeof number - bytes, bytes);
}

static int is_right(size_t bytes, int m, int n, int k)
{
    char *a = malloc(m * k * bytes), *b = malloc(n * k * bytes), *c = malloc(m * n * bytes);
    char *expected = malloc(m * n * bytes);
    struct ksweep_workspace workspace = {0};

    for (int i = 0; i < m * k; i++)
        put(a, bytes, i, i % 3 - 1);
    for (int i = 0; i < n * k; i++)
        put(b, bytes, i, i % 5 / 2 - 1);
    for (int at = 0; at < m * n; at++) {
        int sum = 0;

        for (int i = 0; i < k; i++)
            sum += ((at / n * k + i) % 3 - 1) * ((at % n * k + i) % 5 / 2 - 1);
        put(expected, bytes, at, sum);
    }
    int status = (bytes == 2 ? mine_gemm_bf16_rcr_query
                             : mine_gemm_fp32_rcr_query)(m, n, k, 1, &workspace.bytes, NULL);

    workspace.memory = malloc(workspace.bytes);
    if (status ||
        (bytes == 2 ? mine_gemm_bf16_rcr : mine_gemm_fp32_rcr)(c, a, b, m, n, k, 1, &workspace))
        puts(mine_error());
    int right = memcmp(c, expected, m * n * bytes) == 0;

    free(a), free(b), free(c), free(expected), free(workspace.memory);
    return right;
}

int main(void)
{
    static const int shapes[][3] = {
        {1, 64, 64}, {48, 64, 64}, {1, 1, 1}, {101, 37, 250}, {5, 900, 3}};
    int right = 0;

    if (mine_gemm_bf16_rcr_load())
        puts(mine_error());
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        for (size_t bytes = 2; bytes <= 4; bytes += 2)
            right += is_right(bytes, shapes[i][0], shapes[i][1], shapes[i][2]);
    printf("%d right\n", right);
    return 0;
}
