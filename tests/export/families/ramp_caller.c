/* For each N MODE of its arguments: the kernel's name if the result is right, or else the error.
 * Then threads make the calls that worked, all at once. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "tuned.h"

#define RAMP tuned_r_b_a_touch_x_m_NAME_p
#define QUERY tuned_r_b_a_touch_x_m_NAME_p_query
#define MOST 1000
#define THREADS 4

static struct shape {
    int n;
    const char *mode;
} shapes[32];
static int shape_count;

static int try_shape(struct shape shape, struct ksweep_workspace *workspace)
{
    _Alignas(16) float x[MOST], y[MOST];
    int sign = *shape.mode == 'a' ? 1 : -1;

    for (int i = 0; i < MOST; i++)
        x[i] = i % 7;
    int status = RAMP(y, x, shape.n, shape.mode, 3, workspace);

    for (int i = 0; !status && i < shape.n; i++)
        if (y[i] != 3 * x[i] + sign * (i + shape.n))
            abort();
    return status;
}

static void *repeat(void *unused)
{
    char memory[8 * MOST];
    struct ksweep_workspace workspace = {memory, sizeof memory};

    for (int i = 0; i < 100 * shape_count; i++)
        if (try_shape(shapes[i / 2 % shape_count], &workspace))
            abort();
    return NULL;
}

int main(int argc, char **argv)
{
    _Alignas(16) float buffer[16];
    pthread_t threads[THREADS];

    for (int i = 1; i + 1 < argc; i += 2) {
        struct shape shape = {atoi(argv[i]), argv[i + 1]};
        struct ksweep_workspace workspace = {0};
        const char *kernel;
        int status = QUERY(shape.n, shape.mode, &workspace.bytes, NULL);

        workspace.memory = malloc(workspace.bytes);
        if (status || (status = try_shape(shape, &workspace)) ||
            (status = QUERY(shape.n, shape.mode, NULL, &kernel))) {
            printf("%d: %s\n", status, tuned_error());
        } else {
            printf("n=%d: %s\n", shape.n, kernel);
            shapes[shape_count++] = shape;
        }
        free(workspace.memory);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, repeat, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    printf("%d: %s\n", RAMP(buffer, buffer + 8, 8, "add", 1, NULL), tuned_error());
    printf("%d: %s\n", RAMP(buffer, buffer + 9, 4, "add", 1, NULL), tuned_error());
    return 0;
}
