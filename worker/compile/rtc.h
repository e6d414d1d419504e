/* rtc.h - the run-time compilers, NVRTC and hiprtc, whose interfaces differ only in names.
 * They may crash or exit, and stay loaded for the life of the process. */
#ifndef KS_RTC_H
#define KS_RTC_H
#include <glib.h>
#include <limits.h>
#include <stdbool.h>

#include "generator/target.h"

struct ks_rtc {
    char path[PATH_MAX];    /* of the library, with links resolved */
    char headers[PATH_MAX]; /* the toolkit's include folder, or "" */
    int (*version)(int *major, int *minor);
    const char *(*describe)(int code);
    int (*create)(void **program, const char *text, const char *name, int header_count,
                  const char *const *headers, const char *const *header_names);
    int (*compile)(void *program, int count, char *const *options);
    int (*log_size)(void *program, size_t *size);
    int (*log)(void *program, char *log);
    int (*code_size)(void *program, size_t *size);
    int (*code)(void *program, char *code);
    int (*destroy)(void **program);
};

/* For CUDA or HIP. Cheap after the first time. */
int ks_rtc_open(enum ks_backend backend, struct ks_rtc *rtc, struct ks_error *err);

/* Spend now what the first compile would spend on starting. Does nothing without the library. */
void ks_rtc_warm(enum ks_backend backend);

/* Compile `text`, as if it were the file `name`, into the file `output`. `flags` ends with NULL. */
bool ks_rtc_compile(const struct ks_rtc *rtc, const char *name, const char *text,
                    char *const *flags, const char *output, GString *log);
#endif
