#include "tests/support/testing.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/file.h"
#include "util/intern.h"

static char *root;
static pid_t root_owner;

static void remove_root(void)
{
    if (getpid() == root_owner)
        ks_file_remove_tree(root);
}

const char *test_root(void)
{
    if (!root) {
        root = g_dir_make_tmp("ksweep-test-XXXXXX", NULL);
        root_owner = getpid();
        assert_non_null(root);
        assert_int_equal(atexit(remove_root), 0);
        g_setenv("XDG_CACHE_HOME", test_format("%s/cache", root), TRUE);
        g_setenv("KSWEEP_LOCK_DIR", root, TRUE);
    }
    return root;
}

const char *test_folder(void)
{
    static int count;
    const char *folder = test_format("%s/%d", test_root(), ++count);

    assert_int_equal(g_mkdir_with_parents(folder, 0777), 0);
    return folder;
}

const char *test_format(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    return ks_intern(text);
}

const char *test_write(const char *folder, const char *name, const char *text)
{
    const char *path = test_format("%s/%s", folder, name);
    struct ks_error err;

    assert_succeeds(ks_file_write(path, text, strlen(text), &err), err);
    return path;
}

void test_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    print_error("expected \"%s\" in:\n%s\n", part, text ? text : "(null)");
    _fail(file, line);
}
