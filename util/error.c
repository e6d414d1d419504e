#include "util/error.h"

#include <glib.h>
#include <stdarg.h>

void ks_error_set(struct ks_error *err, int code, const char *format, ...)
{
    if (err) {
        va_list args;

        va_start(args, format);
        /* Through a copy, since an argument may be err->text itself. */
        g_autofree char *text = g_strdup_vprintf(format, args);
        va_end(args);
        g_strlcpy(err->text, text, sizeof err->text);
        err->code = code;
    }
    errno = code;
}

void ks_error_set_errno(struct ks_error *err, const char *format, ...)
{
    int code = errno;
    va_list args;

    va_start(args, format);
    g_autofree char *what = g_strdup_vprintf(format, args);
    va_end(args);
    /* The system's EINVAL is no fault of the user's input. */
    ks_error_set(err, code == EINVAL ? EIO : code, "%s: %s", what, g_strerror(code));
}

void ks_error_prefix(struct ks_error *err, const char *format, ...)
{
    va_list args;

    if (!err)
        return;
    va_start(args, format);
    g_autofree char *context = g_strdup_vprintf(format, args);
    va_end(args);
    ks_error_set(err, err->code, "%s: %s", context, err->text);
}
