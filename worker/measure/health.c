#include "worker/measure/health.h"

#include <math.h>

#define HOST_BYTES ((size_t)1 << 16)
#define ROUNDS 8

int ks_health_check(struct ks_device *device, double *time_us, struct ks_error *err)
{
    struct ks_range memory = {device->ops->allocate(device, device->health_bytes),
                              device->health_bytes};
    g_autofree void *host = g_malloc(HOST_BYTES);
    /* Powers of two, so that fused and separate multiply-adds give the same bits. */
    struct ks_task fill = {.operation = KS_TASK_UNIFORM,
                           .format = {KS_IEEE, 4, 23},
                           .data = host,
                           .count = HOST_BYTES / 4,
                           .seed = 1,
                           .high = 2};
    struct ks_task sum = {.operation = KS_TASK_CHECKSUM, .data = host, .count = HOST_BYTES};
    struct ks_tally start, whole[ROUNDS];

    *time_us = 0;
    if (!memory.start)
        return 0;
    ks_task_run(&fill, 0, 1);
    ks_bits expected = ks_task_run(&sum, 0, 1).checksum;

    fill.data = sum.data = memory.start;
    fill.count = (long long)memory.bytes / 4;
    sum.count = (long long)memory.bytes;
    for (int round = 0; round < ROUNDS; round++) {
        device->ops->begin_sample(device, round, NULL, 0);
        device->ops->queue_task(device, &fill, NULL);
        device->ops->queue_task(device, &sum, &whole[round]);
        device->ops->end_sample(device, round);
    }
    sum.count = HOST_BYTES;
    device->ops->queue_task(device, &sum, &start);
    device->ops->wait(device);
    device->ops->release(device, memory);

    bool right = start.checksum == expected;
    *time_us = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        right = right && whole[round].checksum == whole[0].checksum;
        *time_us = fmin(*time_us, device->ops->sample_us(device, round));
    }
    return right ? 0 : ks_fail(err, EIO, "it gives wrong results for a known-good kernel");
}
