/* testing.h - cmocka, and what most tests need beside it. */
#ifndef KS_TESTING_H
#define KS_TESTING_H
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

/* This program's scratch folder, made on first use and removed at exit. The first call also
 * points XDG_CACHE_HOME and KSWEEP_LOCK_DIR into it, so make it before anything reads those. */
const char *test_root(void);

/* A new empty folder in the scratch folder. Like all strings below, it lasts until exit. */
const char *test_folder(void);

const char *test_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Write FOLDER/NAME, making folders as needed, and return its path. */
const char *test_write(const char *folder, const char *name, const char *text);

#define assert_contains(text, part) test_contains(text, part, __FILE__, __LINE__)
void test_contains(const char *text, const char *part, const char *file, int line);

/* Fail with the error's text if `call` returns a negative number. */
#define assert_succeeds(call, err)      \
    do {                                \
        if ((call) < 0)                 \
            fail_msg("%s", (err).text); \
    } while (0)
#endif
