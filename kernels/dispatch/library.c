/* Loading the shared objects that are held in this library. They are those that were measured, and
 * all have the same entry, so each needs a scope of its own. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "device.h"

#define ENTRY "ksweep_call"

static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;

/* Returns its descriptor, or -1 with errno set. */
static int make_file(const struct code *code)
{
    int fd = memfd_create(code->id, MFD_CLOEXEC);

    for (const char *at = code->image; fd >= 0 && at < code->end;) {
        ssize_t put = write(fd, at, (size_t)(code->end - at));

        if (put < 0) {
            close(fd);
            return -1;
        }
        at += put;
    }
    return fd;
}

/* The file stays open: the loader would take another of the same path for this one. */
static int open_code(const struct code *code, library_entry **entry)
{
    int fd = make_file(code);
    char path[64], id_symbol[128];

    if (fd < 0)
        return fail(KSWEEP_FAILED, "cannot make a file in memory: %s", strerror(errno));
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);

    if (!library) {
        close(fd);
        return fail(KSWEEP_FAILED, "cannot load a kernel: %s", dlerror());
    }
    snprintf(id_symbol, sizeof id_symbol, "ksweep_id%s", code->symbols[0] + strlen(ENTRY));
    const char *(*id)(void) = (const char *(*)(void))dlsym(library, id_symbol);

    if (!id || strcmp(id(), code->id) != 0)
        return fail(KSWEEP_FAILED, "the loader gave another kernel than %s", code->id);
    *entry = (library_entry *)dlsym(library, code->symbols[0]);
    return *entry ? KSWEEP_OK : fail(KSWEEP_FAILED, "the kernel %s has no entry", code->id);
}

int library_load(int code, library_entry **entry)
{
    int status = KSWEEP_OK;

    if ((*entry = atomic_load(&entries[code])))
        return status;
    pthread_mutex_lock(&loading);
    if (!(*entry = atomic_load(&entries[code])) && !(status = open_code(&codes[code], entry)))
        atomic_store(&entries[code], *entry);
    pthread_mutex_unlock(&loading);
    return status;
}
