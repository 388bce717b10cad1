#include "rescue.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "devices.h"

static void watch(struct wl_rescue_files *files, const char *path)
{
    char *copy = files->count < WL_COUNT(files->paths) ? strdup(path) : NULL;
    if (copy != NULL)
        files->paths[files->count++] = copy;
}

static bool watch_if_absent(struct wl_rescue_files *files, const char *path)
{
    const bool absent = lstat(path, &(struct stat){0}) != 0 && errno == ENOENT;
    if (absent)
        watch(files, path);
    return absent;
}

/* nano takes the first free name of FILE.save, FILE.save.1 and so on. */
static void watch_nano_file(struct wl_rescue_files *files, const char *file)
{
    enum { MAX_NUMBER = 100 };
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s.save", file);
    for (int number = 1; number < MAX_NUMBER && !watch_if_absent(files, path); number++)
        snprintf(path, sizeof path, "%s.save.%d", file, number);
}

static void watch_emacs_file(struct wl_rescue_files *files, const char *file)
{
    char path[2 * PATH_MAX];
    const char *name = wl_file_name(file);
    snprintf(path, sizeof path, "%.*s#%s#", (int)(name - file), file, name);
    watch_if_absent(files, path);
}

void wl_rescue_watch_process(struct wl_rescue_files *files, pid_t pid, const char *folder,
                             FILE *words)
{
    char file[PATH_MAX];
    char *word = NULL;
    size_t size = 0;
    const char *program = getdelim(&word, &size, '\0', words) > 0 ? wl_file_name(word) : "";
    const bool is_nano = fnmatch("*nano", program, 0) == 0;
    const bool is_emacs = strcmp(program, "emacs") == 0 || fnmatch("emacs-*", program, 0) == 0;
    if (is_nano && snprintf(file, sizeof file, "%s/nano.%d", folder, pid) < PATH_MAX)
        watch_nano_file(files, file); /* for a buffer with no name */
    while (getdelim(&word, &size, '\0', words) > 0) {
        if (snprintf(file, sizeof file, "%s/%s", word[0] == '/' ? "" : folder, word) >= PATH_MAX)
            continue;
        if (is_nano)
            watch_nano_file(files, file);
        if (is_emacs)
            watch_emacs_file(files, file);
    }
    free(word);
}

/* A swap file of Vim or Neovim starts with "b0VIM", and has its writer's process id at byte 24. */
void wl_rescue_watch_open_file(struct wl_rescue_files *files, pid_t pid, const char *path)
{
    enum { PID_OFFSET = 24, PID_LEN = 4 };
    if (fnmatch("*.sw[a-p]", path, 0) != 0)
        return;
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return;
    uint8_t head[PID_OFFSET + PID_LEN] = {0};
    const bool is_swap = read(fd, head, sizeof head) > 0 && memcmp(head, "b0VIM", 5) == 0;
    close(fd);
    uint32_t writer = 0;
    for (size_t i = 0; i < PID_LEN; i++)
        writer |= (uint32_t)head[PID_OFFSET + i] << (8 * i);
    if (is_swap && writer == (uint32_t)pid)
        watch(files, path);
}

void wl_rescue_remove(struct wl_rescue_files *files)
{
    for (; files->count > 0; files->count--) {
        unlink(files->paths[files->count - 1]);
        free(files->paths[files->count - 1]);
    }
}
