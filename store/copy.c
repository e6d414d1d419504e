/* The database is copied first and the log after it. A checkpoint may tear the database's copy, but
 * every page that it wrote is also in the log, which overrides it. That holds until the log is
 * reset or removed, and a reset changes the salts in the log's header. */
#include "store/copy.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file.h"

#define LOG_HEADER_BYTES 32
#define TRIES 40
#define RETRY_STEP_US 2000

/* What must be the same after a copy as before it. */
struct stamp {
    bool has_log;
    unsigned char log_header[LOG_HEADER_BYTES];
    struct stat database;
};

/* Files are opened anew each time, since only that makes an NFS client ask the server. */
static int take_stamp(const char *source, const char *log, struct stamp *stamp,
                      struct ks_error *err)
{
    int fd = open(log, O_RDONLY | O_CLOEXEC);
    ssize_t got = fd < 0 ? -1 : TEMP_FAILURE_RETRY(read(fd, stamp->log_header, LOG_HEADER_BYTES));
    int status = 0;

    if (got < 0 && errno != ENOENT && errno != ESTALE)
        status = ks_fail_errno(err, "cannot read %s", log);
    if (fd >= 0)
        close(fd);
    if (status < 0)
        return -1;
    stamp->has_log = got == LOG_HEADER_BYTES;
    fd = open(source, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &stamp->database) < 0)
        status = ks_fail_errno(err, "cannot read %s", source);
    if (fd >= 0)
        close(fd);
    return status;
}

static bool stamps_match(const struct stamp *a, const struct stamp *b)
{
    if (a->has_log != b->has_log || a->database.st_ino != b->database.st_ino)
        return false;
    if (a->has_log)
        return memcmp(a->log_header, b->log_header, LOG_HEADER_BYTES) == 0;
    return a->database.st_size == b->database.st_size &&
           a->database.st_mtim.tv_sec == b->database.st_mtim.tv_sec &&
           a->database.st_mtim.tv_nsec == b->database.st_mtim.tv_nsec;
}

/* Move up to `limit` bytes. Returns how many, 0 at the end of the file, or -1. */
static ssize_t move_bytes(int from, int to, size_t limit)
{
    char block[65536];
    ssize_t moved = TEMP_FAILURE_RETRY(sendfile(to, from, NULL, limit));

    if (moved >= 0 || (errno != EINVAL && errno != ENOSYS))
        return moved;
    /* Not every file system can splice. */
    moved = TEMP_FAILURE_RETRY(read(from, block, MIN(limit, sizeof block)));
    return moved > 0 && ks_write_all(to, block, moved) < 0 ? -1 : moved;
}

/* Stops at the size that the file had at the start, so as not to chase a writer. */
static int copy_file(const char *source, const char *target, struct ks_error *err)
{
    int from = open(source, O_RDONLY | O_CLOEXEC);
    int to = from < 0 ? -1 : open(target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    struct stat info = {0};
    ssize_t moved = to < 0 || fstat(from, &info) < 0 ? -1 : 1;

    for (off_t left = info.st_size; left > 0 && moved > 0; left -= moved)
        moved = move_bytes(from, to, left);
    if (moved < 0)
        ks_error_set_errno(err, "cannot copy %s to %s (TMPDIR says where)", source, target);
    if (from >= 0)
        close(from);
    if (to >= 0)
        close(to);
    return moved < 0 ? -1 : 0;
}

int ks_copy_database(const char *source, const char *target, struct ks_error *err)
{
    g_autofree char *source_log = g_strconcat(source, KS_LOG_SUFFIX, NULL);
    g_autofree char *target_log = g_strconcat(target, KS_LOG_SUFFIX, NULL);

    for (int tries = 0; tries < TRIES; tries++) {
        struct stamp before, after;

        if (take_stamp(source, source_log, &before, err) < 0 || copy_file(source, target, err) < 0)
            return -1;
        /* A failure here matters only if the log is still there. */
        int copied = before.has_log ? copy_file(source_log, target_log, err) : 0;

        if (take_stamp(source, source_log, &after, err) < 0)
            return -1;
        if (stamps_match(&before, &after))
            return copied;
        unlink(target);
        unlink(target_log);
        g_usleep(tries * RETRY_STEP_US);
    }
    return ks_fail(err, EAGAIN, "%s changed during each of %d tries to read it; try again", source,
                   TRIES);
}

bool ks_log_has_content(const char *database)
{
    g_autofree char *log = g_strconcat(database, KS_LOG_SUFFIX, NULL);
    struct stat info;

    return stat(log, &info) == 0 && info.st_size > 0;
}
