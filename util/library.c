#include "util/library.h"

#include <dlfcn.h>
#include <glib.h>
#include <string.h>

#define OPEN_MODE (RTLD_NOW | RTLD_LOCAL)

char *ks_folder_expand(const char *folder)
{
    if (*folder != '$')
        return g_strdup(folder);
    size_t length = strcspn(folder, "/");
    g_autofree char *variable = g_strndup(folder + 1, length - 1);
    const char *value = g_getenv(variable);

    return value && *value ? g_strconcat(value, folder + length, NULL) : NULL;
}

/* A library that is there but cannot load, for want of another, says more than those that are not
 * there: `reason` keeps the first such message. */
static void *try_open(const char *path, char **reason)
{
    void *library = dlopen(path, OPEN_MODE);
    const char *message = library ? NULL : dlerror();

    if (message && !*reason &&
        !(g_str_has_prefix(message, path) && strstr(message, strerror(ENOENT))))
        *reason = g_strdup(message);
    return library;
}

void *ks_library_open(const char *variable, const char *const *names, const char *const *folders,
                      struct ks_error *err)
{
    const char *chosen = g_getenv(variable);
    g_autofree char *reason = NULL;
    void *library = NULL;

    if (chosen && *chosen) {
        library = dlopen(chosen, OPEN_MODE);
        if (!library)
            ks_error_set(err, ENOENT, "cannot load the library that %s names: %s", variable,
                         dlerror());
        return library;
    }
    for (const char *const *name = names; *name && !library; name++)
        library = try_open(*name, &reason);
    for (; folders && *folders && !library; folders++) {
        g_autofree char *folder = ks_folder_expand(*folders);

        for (const char *const *name = names; folder && *name && !library; name++) {
            g_autofree char *path = g_build_filename(folder, *name, NULL);

            library = try_open(path, &reason);
        }
    }
    if (!library && reason)
        ks_error_set(err, ENOENT, "cannot load %s: %s", names[0], reason);
    else if (!library)
        ks_error_set(err, ENOENT, "%s was not found (%s can give its path)", names[0], variable);
    return library;
}

int ks_library_bind(void *library, const struct ks_symbol *symbols, size_t count, void *table,
                    struct ks_error *err)
{
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);

        if (!address && !symbols[i].optional)
            return ks_fail(err, ENOSYS, "the library lacks %s, and may be too old",
                           symbols[i].name);
        memcpy((char *)table + symbols[i].offset, &address, sizeof address);
    }
    return 0;
}
