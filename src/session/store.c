#include "wirelag/session/store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "wirelag/base/clock.h"
#include "wirelag/base/text.h"

/* A name holds the start in UTC, so that names sort by age. */
#define NAME_PATTERN "[0-9]???????T??????.??????Z.csv"

enum { FOLDER_SIZE = PATH_MAX - NAME_MAX - 1 };

static enum wl_status find_folder(char folder[static FOLDER_SIZE], struct wl_error *err)
{
    const char *base = getenv("XDG_STATE_HOME");
    const char *middle = "";
    if (base == NULL || base[0] != '/') { /* the XDG rules say to pass over a relative one */
        base = getenv("HOME");
        middle = "/.local/state";
    }
    if (base == NULL || base[0] == '\0')
        return wl_fail(err, WL_ERR_FILE,
                       "there is no folder for sessions: set HOME or XDG_STATE_HOME");
    if (snprintf(folder, FOLDER_SIZE, "%s%s/wirelag", base, middle) >= FOLDER_SIZE)
        return wl_fail(err, WL_ERR_FILE, "the folder for sessions has too long a name");
    return WL_OK;
}

static void join(char path[static PATH_MAX], const char *folder, const char *name)
{
    wl_text_copy(path, PATH_MAX, folder);
    wl_text_append(path, PATH_MAX, "/%s", name);
}

/* False with errno set. A parent that cannot be made shows in the failure of the folder itself. */
static bool make_folder(char *folder)
{
    int parent_error = 0;
    for (char *slash = strchr(folder + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(folder, 0700) != 0 && errno != EEXIST && parent_error == 0)
            parent_error = errno;
        *slash = '/';
    }
    if (mkdir(folder, 0700) == 0 || errno == EEXIST)
        return true;
    if (parent_error != 0)
        errno = parent_error;
    return false;
}

int wl_store_create(char path[static PATH_MAX], struct wl_error *err)
{
    char folder[FOLDER_SIZE];
    if (find_folder(folder, err) != WL_OK)
        return -1;
    const int64_t now_ns = wl_unix_ns();
    const time_t seconds = (time_t)(now_ns / WL_S);
    struct tm utc;
    char name[64];
    strftime(name, sizeof name, "%Y%m%dT%H%M%S", gmtime_r(&seconds, &utc));
    wl_text_append(name, sizeof name, ".%06dZ.csv", (int)(now_ns % WL_S / WL_US));
    join(path, folder, name);
    const int flags = O_RDWR | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC;
    const int fd = make_folder(folder) ? open(path, flags, 0600) : -1;
    if (fd < 0)
        wl_error_set(err, "cannot save the session in %s: %s", folder, strerror(errno));
    else
        flock(fd, LOCK_EX | LOCK_NB);
    return fd;
}

static int is_session(const struct dirent *entry)
{
    return fnmatch(NAME_PATTERN, entry->d_name, 0) == 0;
}

static int newest_first(const struct dirent **first, const struct dirent **second)
{
    return strcmp((*second)->d_name, (*first)->d_name);
}

static void free_entries(struct dirent **entries, int count)
{
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free((void *)entries);
}

static void remove_unless_in_use(const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return;
    if (flock(fd, LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        unlink(path);
    close(fd);
}

void wl_store_prune(void)
{
    char folder[FOLDER_SIZE];
    if (find_folder(folder, &(struct wl_error){""}) != WL_OK)
        return;
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_session, newest_first);
    off_t total_bytes = 0;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        struct stat file;
        join(path, folder, entries[i]->d_name);
        if (lstat(path, &file) == 0)
            total_bytes += file.st_size;
        const bool past_limits = i >= WL_STORE_SESSIONS_MAX || total_bytes > WL_STORE_BYTES_MAX;
        if (past_limits && i > 0)
            remove_unless_in_use(path);
    }
    free_entries(entries, count);
}

enum wl_status wl_store_newest(char path[static PATH_MAX], struct wl_error *err)
{
    char folder[FOLDER_SIZE];
    if (find_folder(folder, err) != WL_OK)
        return WL_ERR_FILE;
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_session, newest_first);
    if (count < 0 && errno != ENOENT)
        return wl_fail(err, WL_ERR_FILE, "cannot read %s: %s", folder, strerror(errno));
    if (count > 0)
        join(path, folder, entries[0]->d_name);
    free_entries(entries, count);
    if (count <= 0)
        return wl_fail(err, WL_ERR_FILE,
                       "'wirelag live' has saved no session in %s yet; name a session file",
                       folder);
    return WL_OK;
}

void wl_store_each(void (*take)(void *context, const char *path), void *context)
{
    char folder[FOLDER_SIZE];
    if (find_folder(folder, &(struct wl_error){""}) != WL_OK)
        return;
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_session, newest_first);
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        join(path, folder, entries[i]->d_name);
        take(context, path);
    }
    free_entries(entries, count);
}
