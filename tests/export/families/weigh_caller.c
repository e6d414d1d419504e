/* The stand-in's memory is the host's. Its kernel adds factor * scratch to y, so writing ones over
 * the scratch shows whether the library has filled it again. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/hip/runtime/abi.h"
#include "tuned.h"

#define BYTES 4096

static float *y, *factor;
static hipStream_t stream;

static void call(const char *label, int n, struct ksweep_workspace *workspace)
{
    for (size_t i = 0; i < BYTES / sizeof(float); i++)
        ((float *)workspace->memory)[i] = 1;
    y[n - 1] = 0;
    if (tuned_weigh(y, factor, n, workspace, stream))
        printf("%s: %s\n", label, tuned_error());
    else
        printf("%s: %s\n", label,
               y[n - 1] == 0         ? "filled"
               : y[n - 1] == *factor ? "kept"
                                     : "wrong");
}

int main(int argc, char **argv)
{
    struct ksweep_workspace shared = {.bytes = BYTES}, own = {.bytes = BYTES, .dedicated = 1};

    for (int device = 1; device >= 0; device--) {
        if (hipInit(0) || hipSetDevice(device) || hipStreamCreateWithFlags(&stream, 0) ||
            hipMalloc((void **)&y, BYTES) || hipMalloc((void **)&factor, 4) ||
            hipMalloc(&shared.memory, BYTES) || hipMalloc(&own.memory, BYTES))
            return 1;
        *factor = 3 + device;
        call("first", 50, &shared);
        call("again", 50, &shared);
    }
    call("unswept", 77, &shared);
    call("dedicated", 50, &own);
    fclose(fopen(argv[1], "w"));
    call("captured", 77, &shared);
    call("captured and dedicated", 50, &own);
    remove(argv[1]);
    call("after a graph", 77, &shared);
    call("again", 77, &shared);
    return 0;
}
