/* error.h - what failed, on which input, and what to try. */
#ifndef KS_ERROR_H
#define KS_ERROR_H
#include <errno.h>

struct ks_error {
    int code; /* an errno value; EINVAL means that the user's input is at fault */
    char text[2048];
};

/* Fill `err` (which may be NULL) and set errno. Both return -1. */
#define ks_fail(err, code, ...) (ks_error_set(err, code, __VA_ARGS__), -1)
#define ks_fail_errno(err, ...) (ks_error_set_errno(err, __VA_ARGS__), -1)

void ks_error_set(struct ks_error *err, int code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* As ks_error_set with errno as the code, and ": " and errno's text appended. */
void ks_error_set_errno(struct ks_error *err, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Put "CONTEXT: " before the text of an error that is already set. Returns -1. */
#define ks_fail_within(err, ...) (ks_error_prefix(err, __VA_ARGS__), -1)
void ks_error_prefix(struct ks_error *err, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
#endif
