/* control.h - how a test steers the stand-in, and sees what it did.
 *
 * $STAND_IN_GPUS is the number of GPUs. $STAND_IN_FOLDER is shared by every process that uses
 * them, and a file there is a switch that may change at any time. For GPU 0:
 *
 *   0.slow    everything takes twice as long
 *   0.wrong   checksums are wrong
 *   0.fault   the next kernel has a memory fault, and removes the file
 *   0.captures  its streams say that they are being captured
 *   0.hold    holds a number N: a process's Nth and later calls of a reference wait, for as long
 *             as the file is there
 *
 * The file `journal` there gets a line "GPU WHAT" the first time that a process does each of:
 *
 *   runs NAME      launches that kernel
 *   flushes BYTES  reads a buffer for no result
 *   waits          is held
 *   overlaps       queues work while another process has work queued */
#ifndef KS_HIP_CONTROL_H
#define KS_HIP_CONTROL_H
#include <stdbool.h>

int control_gpu_count(void);

/* These concern the current GPU. */
char *control_path(const char *name); /* for g_free */
bool control_is_on(const char *name);
bool control_take(const char *name); /* whether it was on; now it is off */
void control_hold(void);
void control_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
#endif
