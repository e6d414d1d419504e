#include "worker/measure/lock.h"

#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file.h"

/* Whoever holds the queue's byte is next, so a holder cannot give and take again in front. */
enum { QUEUE_BYTE, DEVICE_BYTE };

#define POLL_US 1000
#define POLLS_BETWEEN_LOOKS 200
#define POLLS_FOR_THE_KILLED 30000 /* then a killed holder is taken to be stuck in the driver */

int ks_lock_open(const char *address, struct ks_error *err)
{
    const char *folder = g_getenv("KSWEEP_LOCK_DIR");
    g_autofree char *name =
        g_strcanon(g_strdup(address), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '-');
    g_autofree char *path = g_strdup_printf("%s/ksweep-%s.lock", folder ? folder : "/tmp", name);
    const int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW;
    /* In /tmp, Linux refuses a plain O_CREAT on a file that another user owns. */
    int lock = open(path, flags | O_CREAT | O_EXCL, 0666);

    if (lock >= 0)
        fchmod(lock, 0666);
    else if (errno == EEXIST)
        lock = open(path, flags);
    if (lock < 0)
        return ks_fail_errno(err, "cannot open %s (KSWEEP_LOCK_DIR moves it)", path);
    return lock;
}

static struct flock byte_lock(short type, int byte)
{
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
}

static bool holder_is_stuck(int lock, int byte, unsigned polls)
{
    struct flock holder = byte_lock(F_WRLCK, byte);

    if (fcntl(lock, F_GETLK, &holder) < 0 || holder.l_type == F_UNLCK)
        return false;
    g_autofree char *path = g_strdup_printf("/proc/%d/status", holder.l_pid);
    g_autofree char *status = ks_file_read(path, 1 << 16, NULL, NULL);
    const char *pending = status ? strstr(status, "\nShdPnd:") : NULL;
    if (pending && polls >= POLLS_FOR_THE_KILLED &&
        g_ascii_strtoull(pending + strlen("\nShdPnd:"), NULL, 16) >> (SIGKILL - 1) & 1)
        return true;
    return status && strstr(status, "\nState:\tT");
}

static int take_byte(int lock, int byte, struct ks_error *err)
{
    struct flock wanted = byte_lock(F_WRLCK, byte);

    for (unsigned polls = 0; fcntl(lock, F_SETLK, &wanted) < 0; polls++) {
        if (errno != EAGAIN && errno != EACCES)
            return ks_fail_errno(err, "cannot lock the device (KSWEEP_LOCK_DIR moves its file)");
        if (polls % POLLS_BETWEEN_LOOKS == 0 && holder_is_stuck(lock, byte, polls))
            break;
        g_usleep(POLL_US);
    }
    return 0;
}

static void give_byte(int lock, int byte)
{
    struct flock released = byte_lock(F_UNLCK, byte);

    fcntl(lock, F_SETLK, &released);
}

int ks_lock_take(int lock, struct ks_error *err)
{
    int result = take_byte(lock, QUEUE_BYTE, err) < 0 ? -1 : take_byte(lock, DEVICE_BYTE, err);

    give_byte(lock, QUEUE_BYTE);
    return result;
}

void ks_lock_give(int lock)
{
    give_byte(lock, DEVICE_BYTE);
}
