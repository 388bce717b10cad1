/* Finds out from /proc which programs hold a device. */
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "system.h"

#define MAX_NAMED 3

static bool add_name(long pid, struct wl_phrase *names)
{
    struct wl_phrase name = wl_first_line(wl_phrase("/proc/%ld/comm", pid).text);
    if (name.text[0] == '\0')
        return false;
    wl_phrase_add(names, "%s%s (pid %ld)", names->text[0] != '\0' ? ", " : "",
                  wl_text_printable(name.text, sizeof name.text, name.text, strlen(name.text)),
                  pid);
    return true;
}

/* The name comes first, since stat can hang on a file of a dead network mount. */
static bool leads_to(const char *path, const struct stat *node)
{
    char start[sizeof "/dev/" - 1];
    struct stat file;
    return readlink(path, start, sizeof start) == sizeof start &&
           memcmp(start, "/dev/", sizeof start) == 0 && stat(path, &file) == 0 &&
           file.st_dev == node->st_dev && file.st_ino == node->st_ino;
}

struct wl_phrase wl_holders_open(const struct stat *node)
{
    glob_t files = {0};
    glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &files);
    struct wl_phrase names = {""};
    long last_pid = 0;
    for (size_t i = 0, named = 0; i < files.gl_pathc && named < MAX_NAMED; i++) {
        const long pid = strtol(files.gl_pathv[i] + strlen("/proc/"), NULL, 10);
        if (pid != last_pid && pid != getpid() && leads_to(files.gl_pathv[i], node))
            named += add_name(last_pid = pid, &names);
    }
    globfree(&files);
    return names;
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
    const struct wl_phrase path = wl_phrase("/var/lock/LCK..%s", strrchr(device, '/') + 1);
    const long pid = strtol(wl_first_line(path.text).text, NULL, 10);
    const bool alive = pid > 0 && pid <= INT_MAX && (kill((pid_t)pid, 0) == 0 || errno == EPERM);
    return alive ? pid : -1;
}

bool wl_holders_locking(const char *device, const struct stat *node, struct wl_phrase *names)
{
    long owner = flock_owner(node);
    if (owner < 0)
        owner = lock_file_owner(device);
    /* A lock outlives the process that took it, if that passed the descriptor on. */
    if (owner >= 0 && !add_name(owner, names))
        *names = wl_holders_open(node);
    return owner >= 0;
}

bool wl_process_in_group(gid_t group)
{
    return getegid() == group || group_member(group);
}
