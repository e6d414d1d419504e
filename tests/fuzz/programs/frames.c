/* Writes a few frames of every kind into a folder, for the fuzzer to start from. */
#include <stdio.h>

#include "proto/frame.h"
#include "tests/proto/sample.h"
#include "util/file.h"

#define SEEDS_PER_KIND 4

int main(int argc, char **argv)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    struct ks_error err = {.text = "usage: fuzz-frames FOLDER"};
    bool failed = argc != 2;

    for (int i = 0; !failed && i < SEEDS_PER_KIND * KS_KIND_COUNT; i++) {
        int kind = i % KS_KIND_COUNT;
        g_autoptr(GBytes) frame =
            ks_frame_encode(kind, sample_create(ks_layouts[kind], random, memory));
        g_autofree char *path = g_strdup_printf("%s/seed-%d", argv[1], i);

        failed =
            ks_file_write(path, g_bytes_get_data(frame, NULL), g_bytes_get_size(frame), &err) < 0;
    }
    if (failed)
        (void)fprintf(stderr, "%s\n", err.text);
    return failed;
}
