/* Finds out from /proc which programs hold a device. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "linux.h"
#include "wirelag/text.h"

#define MAX_NAMED 3

/* Anybody can put anything among the lock files, so this neither blocks nor follows a link. */
static bool read_first_line(const char *path, char *line, size_t size)
{
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return false;
    const ssize_t len = read(fd, line, size - 1);
    close(fd);
    line[len > 0 ? len : 0] = '\0';
    line[strcspn(line, "\n")] = '\0';
    return len > 0;
}

static bool add_name(long pid, char names[WL_HOLDERS_SIZE])
{
    char path[64];
    char name[32];
    snprintf(path, sizeof path, "/proc/%ld/comm", pid);
    if (!read_first_line(path, name, sizeof name))
        return false;
    wl_text_append(names, WL_HOLDERS_SIZE, "%s%s (pid %ld)", names[0] != '\0' ? ", " : "",
                   wl_text_printable(name, sizeof name, name, strlen(name)), pid);
    return true;
}

static bool has_open(long pid, const struct stat *node)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/fd", pid);
    DIR *files = opendir(path);
    if (files == NULL)
        return false;
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(files)) != NULL;) {
        /* The name comes first, since stat can hang on a file of a dead network mount. */
        char start[sizeof "/dev/" - 1];
        struct stat file;
        found = readlinkat(dirfd(files), entry->d_name, start, sizeof start) == sizeof start &&
                memcmp(start, "/dev/", sizeof start) == 0 &&
                fstatat(dirfd(files), entry->d_name, &file, 0) == 0 &&
                file.st_dev == node->st_dev && file.st_ino == node->st_ino;
    }
    closedir(files);
    return found;
}

bool wl_holders_open(const struct stat *node, char names[WL_HOLDERS_SIZE])
{
    names[0] = '\0';
    DIR *processes = opendir("/proc");
    if (processes == NULL)
        return false;
    int named = 0;
    for (const struct dirent *entry; named < MAX_NAMED && (entry = readdir(processes)) != NULL;) {
        const long pid = strtol(entry->d_name, NULL, 10);
        if (pid > 0 && pid != getpid() && has_open(pid, node) && add_name(pid, names))
            named++;
    }
    closedir(processes);
    return named > 0;
}

/* A line reads "3: FLOCK  ADVISORY  WRITE 412 00:05:87 0 EOF". Gives -1 if there is no lock. */
static long flock_owner(const struct stat *node)
{
    FILE *locks = fopen("/proc/locks", "re");
    if (locks == NULL)
        return -1;
    char wanted[64];
    snprintf(wanted, sizeof wanted, "%02x:%02x:%llu", major(node->st_dev), minor(node->st_dev),
             (unsigned long long)node->st_ino);
    long owner = -1;
    for (char line[256]; owner < 0 && fgets(line, sizeof line, locks) != NULL;) {
        char pid[16];
        char file[64];
        if (sscanf(line, "%*s FLOCK %*s %*s %15s %63s", pid, file) == 2 &&
            strcmp(file, wanted) == 0)
            owner = strtol(pid, NULL, 10);
    }
    fclose(locks);
    return owner;
}

static long lock_file_owner(const char *device)
{
    char path[PATH_MAX];
    char line[32];
    snprintf(path, sizeof path, "/var/lock/LCK..%.255s", strrchr(device, '/') + 1);
    const long pid = read_first_line(path, line, sizeof line) ? strtol(line, NULL, 10) : -1;
    const bool alive = pid > 0 && pid <= INT_MAX && (kill((pid_t)pid, 0) == 0 || errno == EPERM);
    return alive ? pid : -1;
}

bool wl_holders_locking(const char *device, const struct stat *node, char names[WL_HOLDERS_SIZE])
{
    names[0] = '\0';
    long owner = flock_owner(node);
    if (owner < 0)
        owner = lock_file_owner(device);
    /* A lock outlives the process that took it, if that passed the descriptor on. */
    if (owner >= 0 && !add_name(owner, names))
        wl_holders_open(node, names);
    return owner >= 0;
}

bool wl_process_in_group(gid_t group)
{
    return getegid() == group || group_member(group);
}
