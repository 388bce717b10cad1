/* Finds out from /proc which programs hold a device, and what a command is working on. */
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "devices.h"
#include "rescue.h"
#include "system.h"

#define MAX_NAMED 3

bool wl_holders_add(long pid, struct wl_phrase *names)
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
            named += wl_holders_add(last_pid = pid, &names);
    }
    globfree(&files);
    return names;
}

/* A line reads "3: FLOCK  ADVISORY  WRITE 412 00:05:87 0 EOF". */
long wl_flock_owner(const struct stat *node)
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

static void inspect_process(pid_t pid, struct wl_rescue_files *files)
{
    char path[PATH_MAX];
    FILE *words = fopen(wl_phrase("/proc/%d/cmdline", pid).text, "re");
    if (words == NULL)
        return;
    if (realpath(wl_phrase("/proc/%d/cwd", pid).text, path) != NULL)
        wl_rescue_watch_process(files, pid, path, words);
    fclose(words);

    glob_t open_files = {0};
    glob(wl_phrase("/proc/%d/fd/*", pid).text, GLOB_NOSORT, NULL, &open_files);
    for (size_t i = 0; i < open_files.gl_pathc; i++)
        if (realpath(open_files.gl_pathv[i], path) != NULL)
            wl_rescue_watch_open_file(files, pid, path);
    globfree(&open_files);
}

void wl_session_inspect(pid_t session, struct wl_rescue_files *files)
{
    glob_t processes = {0};
    glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &processes);
    for (size_t i = 0; i < processes.gl_pathc; i++) {
        const pid_t pid = (pid_t)strtol(wl_file_name(processes.gl_pathv[i]), NULL, 10);
        if (getsid(pid) == session)
            inspect_process(pid, files);
    }
    globfree(&processes);
}
