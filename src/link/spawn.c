/* Starting commands and opening ptys. */
#include "wirelag/link/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

#include "system.h"

int wl_pty_open(char path[WL_PTY_PATH_SIZE])
{
    struct termios settings;
    const int master = posix_openpt(O_RDWR | O_NOCTTY);
    if (master < 0)
        return -1;
    fcntl(master, F_SETFD, FD_CLOEXEC);
    fcntl(master, F_SETFL, O_NONBLOCK);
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
    /* None of the strings is changed, though the type of an argv does not say so. */
    const union {
        const char *words[7];
        char *argv[7];
    } shell = {{"sh", "-c", set_environment, "sh", variable, command, NULL}};
    const char *input = terminal != NULL ? terminal : "/dev/null";
    const int error = wl_shell_start(shell.argv, input, ends[1], pid);
    if (terminal != NULL)
        return error;
    close(ends[1]);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *output_fd = ends[0];
    if (error != 0)
        close(ends[0]);
    return error;
}
