/* Starting commands and opening ptys, which takes several of glibc's extensions. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

#include "wirelag/link/spawn.h"

int wl_pty_open(char path[WL_PTY_PATH_SIZE])
{
    struct termios settings;
    const int master = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (master < 0)
        return -1;
    if (grantpt(master) == 0 && unlockpt(master) == 0 &&
        ptsname_r(master, path, WL_PTY_PATH_SIZE) == 0 && tcgetattr(master, &settings) == 0) {
        cfmakeraw(&settings);
        settings.c_cc[VERASE] = 0x7f;
        if (tcsetattr(master, TCSANOW, &settings) == 0)
            return master;
    }
    close(master);
    return -1;
}

/* Run by a first shell, with the variable to add and the command as its arguments. LINES and
 * COLUMNS describe wirelag's own terminal. */
static const char set_environment[] =
    "unset LINES COLUMNS " WL_PASSWORD_VARIABLE "; export \"$1\"; exec /bin/sh -c \"$2\" sh";

int wl_spawn(const char *command, const char *variable, const char *terminal, int *output_fd,
             pid_t *pid)
{
    int ends[2] = {-1, STDIN_FILENO};
    if (terminal == NULL && pipe2(ends, O_CLOEXEC) != 0)
        return errno;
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
    const char *input = terminal != NULL ? terminal : "/dev/null";
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    const bool arranged =
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, input, O_RDWR, 0) == 0 &&
        posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO) == 0 &&
        posix_spawn_file_actions_adddup2(&files, ends[1], STDERR_FILENO) == 0 &&
        posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1) == 0;

    /* posix_spawn changes none of the strings, though its type does not say so. */
    const union {
        const char *words[7];
        char *argv[7];
    } shell = {{"sh", "-c", set_environment, "sh", variable, command, NULL}};
    const int error =
        arranged ? posix_spawn(pid, "/bin/sh", &files, &attributes, shell.argv, environ) : ENOMEM;
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);

    if (terminal != NULL)
        return error;
    close(ends[1]);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *output_fd = ends[0];
    if (error != 0)
        close(ends[0]);
    return error;
}
