/* Starts a shell with glibc's posix_spawn. A fork would leave the measuring thread a page fault for
 * each page that it next writes. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <unistd.h>

#include "system.h"

int wl_shell_start(char *const argv[], const char *input, int output_fd, pid_t *pid)
{
    sigset_t all;
    sigset_t none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

    /* The first terminal that a new session opens becomes its controlling terminal. */
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    const bool arranged =
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, input, O_RDWR, 0) == 0 &&
        posix_spawn_file_actions_adddup2(&files, output_fd, STDOUT_FILENO) == 0 &&
        posix_spawn_file_actions_adddup2(&files, output_fd, STDERR_FILENO) == 0 &&
        posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1) == 0;

    const int error =
        arranged ? posix_spawn(pid, "/bin/sh", &files, &attributes, argv, environ) : ENOMEM;
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return error;
}
