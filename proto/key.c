#include "proto/key.h"

#include <fcntl.h>
#include <glib.h>
#include <sodium.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file.h"

#define PREFIX "ksweep-key-1:"

struct ks_key ks_key_random(void)
{
    struct ks_key key;

    randombytes_buf(key.secret, sizeof key.secret);
    return key;
}

struct ks_key_pair ks_key_derive(const struct ks_key *key, enum ks_end end)
{
    struct ks_key_pair pair;

    crypto_kdf_derive_from_key(pair.secret_key, sizeof pair.secret_key, end, "ksweep-1",
                               key->secret);
    crypto_scalarmult_base(pair.public_key, pair.secret_key);
    return pair;
}

int ks_key_generate(const char *path, struct ks_error *err)
{
    struct ks_key key = ks_key_random();
    char hex[2 * KS_KEY_BYTES + 1];
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (fd < 0 && errno == EEXIST)
        return ks_fail(err, EINVAL, "%s exists; remove it first if no campaign still uses it",
                       path);
    if (fd < 0)
        return ks_fail(err, EINVAL, "cannot create %s: %s", path, g_strerror(errno));
    g_autofree char *line = g_strconcat(
        PREFIX, sodium_bin2hex(hex, sizeof hex, key.secret, sizeof key.secret), "\n", NULL);
    int written = ks_write_all(fd, line, strlen(line)) == 0 ? fsync(fd) : -1;
    if (close(fd) == 0 && written == 0)
        return 0;
    ks_error_set_errno(err, "cannot write %s", path);
    unlink(path);
    return -1;
}

int ks_key_load(const char *path, struct ks_key *key, struct ks_error *err)
{
    g_autofree char *text = ks_file_read(path, 4096, NULL, err);
    struct stat info;
    size_t length = 0;

    if (!text)
        return ks_fail(err, EINVAL, "%s; `ksweep keygen FILE` makes a key", err->text);
    if (stat(path, &info) < 0)
        return ks_fail_errno(err, "cannot read %s", path);
    /* Kubernetes mounts a Secret as root's, read-only, for the pod's group. */
    mode_t allowed = info.st_uid == 0 && geteuid() != 0 ? S_IRGRP : 0;
    if (info.st_mode & (S_IRWXG | S_IRWXO) & ~allowed)
        return ks_fail(err, EINVAL,
                       "%s is open to other users (mode %03o), who could run code on the workers; "
                       "run: chmod 600 %s",
                       path, info.st_mode & 0777, path);
    g_strstrip(text);
    if (!g_str_has_prefix(text, PREFIX) ||
        sodium_hex2bin(key->secret, sizeof key->secret, text + strlen(PREFIX),
                       strlen(text) - strlen(PREFIX), NULL, &length, NULL) < 0 ||
        length != sizeof key->secret)
        return ks_fail(err, EINVAL, "%s is not a key file; `ksweep keygen FILE` makes one", path);
    return 0;
}
