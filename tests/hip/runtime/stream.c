/* Streams, events and the clock. */
#include <fcntl.h>
#include <glib.h>
#include <sys/file.h>
#include <unistd.h>

#include "tests/hip/runtime/control.h"
#include "tests/hip/runtime/gpu.h"

struct stream {
    int device;
};

struct event {
    double at_us;
    long batch; /* 0 until it is recorded */
};

static double now_us;
static long batch = 1; /* the work since the last synchronisation */
static int claim = -1;

bool gpu_queue(hipStream_t stream)
{
    if (stream && stream->device != gpu_current())
        return false;
    if (claim < 0) {
        g_autofree char *path = control_path("claim");

        claim = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (flock(claim, LOCK_EX | LOCK_NB) < 0)
            control_note("overlaps");
    }
    return true;
}

void gpu_spend(double us)
{
    now_us += control_is_on("slow") ? 2 * us : us;
}

hipError_t hipDeviceSynchronize(void)
{
    if (claim >= 0)
        close(claim);
    claim = -1;
    batch++;
    return hipSuccess;
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags)
{
    if (flags & ~hipStreamNonBlocking)
        return hipErrorInvalidValue;
    *stream = g_new(struct stream, 1);
    (*stream)->device = gpu_current();
    return hipSuccess;
}

hipError_t hipStreamSynchronize(hipStream_t stream)
{
    return gpu_queue(stream) ? hipDeviceSynchronize() : hipErrorInvalidHandle;
}

/* The work is done all the same. */
hipError_t hipStreamIsCapturing(hipStream_t stream, int *status)
{
    *status = control_is_on("captures");
    return hipSuccess;
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags)
{
    if (flags & ~(hipEventBlockingSync | hipEventDisableSystemFence))
        return hipErrorInvalidValue;
    *event = g_new0(struct event, 1);
    return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream)
{
    if (!event || !gpu_queue(stream))
        return hipErrorInvalidHandle;
    *event = (struct event){now_us, batch};
    return hipSuccess;
}

hipError_t hipEventElapsedTime(float *ms, hipEvent_t start, hipEvent_t stop)
{
    if (!start || !stop || !start->batch || !stop->batch)
        return hipErrorInvalidHandle;
    if (start->batch == batch || stop->batch == batch)
        return hipErrorNotReady;
    *ms = (float)(1e-3 * (stop->at_us - start->at_us));
    return hipSuccess;
}
