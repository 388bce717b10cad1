/* Sends every path that has to do with serial ports into the fake tree. */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shim.h"

#define MAX_LINKS 16
#define MOVED(path) moved((path), (char[PATH_MAX]){""})

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* In the fake tree it is a symlink to a pty, but it has to pass for the device itself. */
static bool is_port(const char *path)
{
    return starts_with(path, "/dev/tty") && isupper((unsigned char)path[strlen("/dev/tty")]);
}

static const char *moved(const char *path, char buffer[PATH_MAX])
{
    if (!is_port(path) && !starts_with(path, "/sys/class/tty") &&
        !starts_with(path, "/dev/serial") && !starts_with(path, "/var/lock/"))
        return path;
    snprintf(buffer, PATH_MAX, "%s%s", shim_root(), path);
    return buffer;
}

INTERCEPT(int, open, (const char *path, int flags, ...))
{
    va_list args;
    va_start(args, flags);
    const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
    const mode_t mode = creates ? va_arg(args, mode_t) : 0;
    va_end(args);
    return openat(AT_FDCWD, MOVED(path), flags, mode);
}

INTERCEPT(FILE *, fopen, (const char *path, const char *mode))
{
    return REAL(fopen)(MOVED(path), mode);
}

INTERCEPT(DIR *, opendir, (const char *path))
{
    return REAL(opendir)(MOVED(path));
}

INTERCEPT(int, stat, (const char *path, struct stat *file))
{
    return fstatat(AT_FDCWD, MOVED(path), file, 0);
}

INTERCEPT(int, lstat, (const char *path, struct stat *file))
{
    return fstatat(AT_FDCWD, MOVED(path), file, is_port(path) ? 0 : AT_SYMLINK_NOFOLLOW);
}

INTERCEPT(ssize_t, readlink, (const char *path, char *target, size_t size))
{
    if (is_port(path)) {
        errno = EINVAL;
        return -1;
    }
    return readlinkat(AT_FDCWD, MOVED(path), target, size);
}

/* The C library's own would follow a symlink to a port without asking this library. */
INTERCEPT(char *, realpath, (const char *path, char *resolved))
{
    char at[PATH_MAX];
    snprintf(at, sizeof at, "%s", path);
    for (int i = 0; i < MAX_LINKS && !is_port(at); i++) {
        char target[PATH_MAX] = "";
        if (shim_readlink(at, target, sizeof target - 1) <= 0)
            break;
        if (starts_with(target, "../../tty"))
            snprintf(at, sizeof at, "/dev/%.64s", target + strlen("../../"));
        else
            snprintf(at, sizeof at, "%s", target);
    }
    if (!is_port(at))
        return REAL(realpath)(MOVED(path), resolved);
    if (access(MOVED(at), F_OK) != 0)
        return NULL;
    return resolved != NULL ? memcpy(resolved, at, strlen(at) + 1) : strdup(at);
}

/* The same calls under the names that older, fortified and large-file builds use. */
#define ALSO(name, original) \
    __typeof__(shim_##original) shim_##name __asm__(#name) __attribute__((alias(#original)))

ALSO(open64, open);
ALSO(__open_2, open);
ALSO(__open64_2, open);
ALSO(fopen64, fopen);
ALSO(__readlink_chk, readlink);
ALSO(__realpath_chk, realpath);
#ifdef __LP64__
ALSO(stat64, stat);
ALSO(lstat64, lstat);
#endif

INTERCEPT(int, __lxstat, (int version, const char *path, struct stat *file))
{
    (void)version;
    return shim_lstat(path, file);
}
