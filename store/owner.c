#include "store/owner.h"

#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/file.h"
#include "util/hash.h"

/* Several missed heartbeats, with room for a slow commit on a busy file server. */
#define PATIENCE_S 15
#define POLL_US 100000

struct ks_owner {
    char *folder, *path;
    char *boot;
    char *signature; /* our file without its last line, the heartbeat */
    int64_t beats;
    int lock_fd;
};

/* An owner file's text. */
struct card {
    char text[1024];
};

/* The value of the line "KEY=VALUE", or "", for g_free. */
static char *card_value(const struct card *card, const char *key)
{
    g_auto(GStrv) lines = g_strsplit(card->text, "\n", -1);
    size_t length = strlen(key);

    for (char **line = lines; *line; line++)
        if (g_str_has_prefix(*line, key) && (*line)[length] == '=')
            return g_strdup(*line + length + 1);
    return g_strdup("");
}

/* Returns the open file, or -1 with errno set and `card` empty. The file is opened anew each time,
 * since only that makes an NFS client ask the server. */
static int open_card(const struct ks_owner *owner, int mode, struct card *card)
{
    int fd = open(owner->path, mode | O_CLOEXEC);

    *card = (struct card){0};
    if (fd >= 0 && TEMP_FAILURE_RETRY(pread(fd, card->text, sizeof card->text - 1, 0)) < 0) {
        int cause = errno;

        close(fd);
        errno = cause;
        return -1;
    }
    return fd;
}

/* NFS says ESTALE of a file that another host has just removed. */
static bool is_gone(int code)
{
    return code == ENOENT || code == ESTALE;
}

/* Returns 1, or 0 if there is no owner file, or -1. */
static int read_card(const struct ks_owner *owner, struct card *card, struct ks_error *err)
{
    int fd = open_card(owner, O_RDONLY, card);

    if (fd < 0)
        return is_gone(errno) ? 0 : ks_fail_errno(err, "cannot read %s", owner->path);
    close(fd);
    return 1;
}

/* Write our card over the start of `fd`, and close it. The text never shrinks, and its first block
 * is already there, so a full disk does not stop a heartbeat. */
static int write_card(struct ks_owner *owner, int fd, struct ks_error *err)
{
    g_autofree char *text =
        g_strdup_printf("%sheartbeat=%" PRId64 "\n", owner->signature, ++owner->beats);
    int written = ks_write_all(fd, text, strlen(text));

    if (close(fd) < 0 || written < 0)
        return ks_fail_errno(err, "cannot write %s", owner->path);
    return 0;
}

static char *describe_holder(const struct card *card)
{
    g_autofree char *host = card_value(card, "host");
    g_autofree char *pid = card_value(card, "pid");

    if (!*host)
        return g_strdup("another program");
    return g_strdup_printf("another coordinator (pid %s on %s)", pid, host);
}

static int fail_in_use(const struct ks_owner *owner, struct ks_error *err)
{
    struct card card;

    read_card(owner, &card, NULL);
    g_autofree char *holder = describe_holder(&card);
    return ks_fail(err, EBUSY, "the store in %s is in use by %s; stop it, or choose another --out",
                   owner->folder, holder);
}

static int fail_deposed(const struct ks_owner *owner, const struct card *card, struct ks_error *err)
{
    g_autofree char *holder = describe_holder(card);

    if (!*card->text)
        return ks_fail(err, EBUSY, "the store in %s is no longer ours: %s was removed",
                       owner->folder, owner->path);
    return ks_fail(err, EBUSY, "the store in %s was taken over by %s", owner->folder, holder);
}

/* Returns 1, or 0 if the file system has no locks, or -1. The lock covers the bytes that SQLite
 * locks, so it keeps other SQLite programs out too. Unlike SQLite's own, it belongs to the open
 * file, and so is not dropped when this process closes the database after taking a snapshot. */
static int lock_database(struct ks_owner *owner, const char *database, struct ks_error *err)
{
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};

    owner->lock_fd = open(database, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (owner->lock_fd < 0)
        return ks_fail_errno(err, "cannot open %s", database);
    if (fcntl(owner->lock_fd, F_OFD_SETLK, &whole) == 0)
        return 1;
    if (errno == EAGAIN || errno == EACCES)
        return fail_in_use(owner, err);
    if (errno == ENOSYS || errno == ENOLCK || errno == EOPNOTSUPP || errno == EINVAL)
        return 0;
    return ks_fail_errno(err, "cannot lock %s", database);
}

/* Returns 1 if the card stayed as it was, 0 if its owner left, or -1 if its owner is alive. */
static int watch(const struct ks_owner *owner, const struct card *first, struct ks_error *err)
{
    g_autofree char *asked = card_value(first, "patience_s");
    double patience_s = g_ascii_strtod(asked, NULL);
    double until_s = ks_now_s() + (patience_s > 0 ? MIN(patience_s, 4 * PATIENCE_S) : PATIENCE_S);

    do {
        struct card card;

        g_usleep(POLL_US);
        int found = read_card(owner, &card, err);
        if (found <= 0)
            return found;
        if (!g_str_equal(card.text, first->text))
            return fail_in_use(owner, err);
    } while (ks_now_s() < until_s);
    return 1;
}

static int create_card(struct ks_owner *owner, struct ks_error *err)
{
    int fd = open(owner->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

    if (fd < 0 && errno == EEXIST)
        return fail_in_use(owner, err);
    if (fd < 0)
        return ks_fail_errno(err, "cannot write %s", owner->path);
    if (write_card(owner, fd, err) == 0)
        return 0;
    unlink(owner->path);
    return -1;
}

static int claim(struct ks_owner *owner, const char *database, struct ks_error *err)
{
    struct card card;
    int locked = lock_database(owner, database, err);
    int found = locked < 0 ? -1 : read_card(owner, &card, err);

    if (found <= 0)
        return found < 0 ? -1 : create_card(owner, err);
    /* Under this kernel, a live owner would have held the lock. */
    g_autofree char *boot = card_value(&card, "boot");
    bool is_dead = locked && *boot && g_str_equal(boot, owner->boot);

    if (!is_dead && (found = watch(owner, &card, err)) < 0)
        return -1;
    /* A new file, so that the old owner's last heartbeat cannot land in ours. */
    if (found && unlink(owner->path) < 0 && !is_gone(errno))
        return ks_fail_errno(err, "cannot remove %s", owner->path);
    if (create_card(owner, err) < 0)
        return -1;
    /* Two watchers may give up together. The later one replaces the other's file. */
    if (!is_dead)
        g_usleep(2 * POLL_US);
    return ks_owner_check(owner, err);
}

struct ks_owner *ks_owner_claim(const char *folder, const char *database, struct ks_error *err)
{
    struct ks_owner *owner = g_new0(struct ks_owner, 1);
    char *boot = ks_file_read("/proc/sys/kernel/random/boot_id", 64, NULL, NULL);
    struct ks_hash token = ks_hash_random();

    owner->folder = g_strdup(folder);
    owner->path = g_build_filename(folder, KS_OWNER_FILE, NULL);
    owner->boot = boot ? g_strstrip(boot) : g_strdup("");
    owner->signature =
        g_strdup_printf("host=%s\nboot=%s\npid=%d\ntoken=%s\npatience_s=%d\n", g_get_host_name(),
                        owner->boot, getpid(), token.hex, PATIENCE_S);
    if (claim(owner, database, err) == 0)
        return owner;
    ks_owner_release(owner);
    return NULL;
}

void ks_owner_release(struct ks_owner *owner)
{
    int saved = errno;

    if (!owner)
        return;
    if (ks_owner_check(owner, NULL) == 0)
        unlink(owner->path);
    if (owner->lock_fd >= 0)
        close(owner->lock_fd);
    g_free(owner->folder);
    g_free(owner->path);
    g_free(owner->boot);
    g_free(owner->signature);
    g_free(owner);
    errno = saved;
}

/* Returns the owner file, open, if it is still ours. */
static int open_own_card(const struct ks_owner *owner, int mode, struct ks_error *err)
{
    struct card card;
    int fd = open_card(owner, mode, &card);

    if (fd < 0 && !is_gone(errno))
        return ks_fail_errno(err, "cannot open %s", owner->path);
    if (g_str_has_prefix(card.text, owner->signature))
        return fd;
    if (fd >= 0)
        close(fd);
    return fail_deposed(owner, &card, err);
}

int ks_owner_check(struct ks_owner *owner, struct ks_error *err)
{
    int fd = open_own_card(owner, O_RDONLY, err);

    if (fd < 0)
        return -1;
    close(fd);
    return 0;
}

int ks_owner_beat(struct ks_owner *owner, struct ks_error *err)
{
    int fd = open_own_card(owner, O_RDWR, err);

    return fd < 0 ? -1 : write_card(owner, fd, err);
}
