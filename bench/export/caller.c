/* Calls an exported bf16 gemm from C. For each M N K of its arguments it checks some elements of
 * the product, and prints the time of a call on the GPU and of the dispatch on the host, in us. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "timing.h"
#include "tuned.h"

#define CHECKED 300
#define QUERIES 10000

static int64_t m, n, k;
static char *a, *b, *c; /* each holds all copies */
static struct ksweep_workspace workspace;
static cudaStream_t stream;

static void insist(int holds, const char *failure)
{
    if (holds)
        return;
    fprintf(stderr, "%s\n", failure);
    exit(1);
}

static size_t pitch(int64_t elements)
{
    return ((size_t)elements * 2 + 255) / 256 * 256;
}

static void call(int copy)
{
    int status = tuned_gemm_bf16_rcr(c + copy * pitch(m * n), a + copy * pitch(m * k),
                                     b + copy * pitch(n * k), m, n, k, 1, &workspace, stream);

    insist(status == KSWEEP_OK, tuned_error());
}

static double widened(uint16_t bits)
{
    float number;

    memcpy(&number, &(uint32_t){(uint32_t)bits << 16}, sizeof number);
    return number;
}

/* Uniform from -1 to 1, as in the sweep. Returns the host's copy. */
static uint16_t *make_operand(char **copies, int64_t elements)
{
    uint16_t *host = malloc(pitch(elements));
    static uint64_t state;

    insist(host && !cudaMalloc((void **)copies, MOST_COPIES * pitch(elements)), "out of memory");
    for (int64_t i = 0; i < elements; i++) {
        uint32_t bits;

        state = state * 6364136223846793005 + 1;
        memcpy(&bits, &(float){(float)(state >> 40) / (1 << 23) - 1}, sizeof bits);
        host[i] = bits >> 16;
    }
    cudaMemcpy(*copies, host, 2 * elements, cudaMemcpyHostToDevice);
    for (int copy = 1; copy < MOST_COPIES; copy++)
        cudaMemcpy(*copies + copy * pitch(elements), *copies, 2 * elements,
                   cudaMemcpyDeviceToDevice);
    return host;
}

static void check(const uint16_t *host_a, const uint16_t *host_b, uint16_t *host_c)
{
    insist(!cudaMemcpy(host_c, c, 2 * m * n, cudaMemcpyDeviceToHost), "the GPU has faulted");
    for (int i = 0; i < CHECKED; i++) {
        int64_t row = i ? random() % m : m - 1, column = i ? random() % n : n - 1;
        double sum = 0;

        for (int64_t at = 0; at < k; at++)
            sum += widened(host_a[row * k + at]) * widened(host_b[column * k + at]);
        insist(fabs(widened(host_c[row * n + column]) - sum) <= fabs(sum) / 128 + sqrt(k) / 1000,
               "the product is wrong");
    }
}

static double dispatch_us(void)
{
    clock_t start = clock();

    for (int i = 0; i < QUERIES; i++)
        tuned_gemm_bf16_rcr_query(m, n, k, 1, NULL, NULL);
    return 1e6 * (double)(clock() - start) / CLOCKS_PER_SEC / QUERIES;
}

int main(int argc, char **argv)
{
    insist(!cudaStreamCreate(&stream), "there is no GPU");
    for (int i = 1; i + 2 < argc; i += 3) {
        m = atoll(argv[i]), n = atoll(argv[i + 1]), k = atoll(argv[i + 2]);
        uint16_t *hosts[] = {make_operand(&a, m * k), make_operand(&b, n * k),
                             make_operand(&c, m * n)};

        workspace = (struct ksweep_workspace){0};
        insist(!tuned_gemm_bf16_rcr_query(m, n, k, 1, &workspace.bytes, NULL), tuned_error());
        cudaMalloc(&workspace.memory, workspace.bytes);
        double time_us = median_us(call, stream);

        check(hosts[0], hosts[1], hosts[2]);
        printf("%.3f %.3f\n", time_us, dispatch_us());
        for (int j = 0; j < 3; j++)
            free(hosts[j]);
        cudaFree(a), cudaFree(b), cudaFree(c), cudaFree(workspace.memory);
    }
    return 0;
}
