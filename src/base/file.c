#include "wirelag/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "wirelag/base/clock.h"
#include "wirelag/base/text.h"

static bool leads_to(const char *path, const struct stat *file)
{
    struct stat found;
    return path != NULL && stat(path, &found) == 0 && !S_ISCHR(found.st_mode) &&
           found.st_dev == file->st_dev && found.st_ino == file->st_ino;
}

bool wl_same_file(const char *path, const char *other)
{
    struct stat file;
    return other != NULL && stat(other, &file) == 0 && leads_to(path, &file);
}

/* A pipe is left out: `--output /dev/stdout | tee` overwrites nothing. */
bool wl_is_standard_stream(const char *path)
{
    struct stat file;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && leads_to(path, &file))
            return true;
    return false;
}

int wl_replacement_open(struct wl_replacement *replacement, const char *path)
{
    struct stat old;
    const bool exists = lstat(path, &old) == 0;
    replacement->draft[0] = '\0';
    if (!exists && errno != ENOENT)
        return -1;
    if (!exists)
        wl_text_copy(replacement->target, sizeof replacement->target, path);
    else if (realpath(path, replacement->target) == NULL || stat(path, &old) != 0 ||
             access(path, W_OK) != 0)
        return -1;
    const char *slash = strrchr(replacement->target, '/');
    wl_text_append(replacement->draft, sizeof replacement->draft, "%.*s.wirelag-%" PRIx64,
                   slash != NULL ? (int)(slash + 1 - replacement->target) : 0, replacement->target,
                   (uint64_t)wl_unix_ns());
    const int fd =
        open(replacement->draft, O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        replacement->draft[0] = '\0';
    else if (exists)
        fchmod(fd, old.st_mode & 0777);
    return fd;
}

bool wl_replacement_commit(struct wl_replacement *replacement)
{
    const bool renamed = rename(replacement->draft, replacement->target) == 0;
    if (renamed)
        replacement->draft[0] = '\0';
    wl_replacement_discard(replacement);
    return renamed;
}

void wl_replacement_discard(struct wl_replacement *replacement)
{
    const int error = errno;
    if (replacement->draft[0] != '\0')
        unlink(replacement->draft);
    replacement->draft[0] = '\0';
    errno = error;
}
