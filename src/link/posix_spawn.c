/* Starts a shell with fork, since posix_spawn cannot give it a terminal on every system. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <unistd.h>

#include "system.h"

enum { NOT_STARTED = 126 }; /* the shell's own status for what it cannot run */

/* In the child of a process with threads, only what a signal handler may call is safe. */
static _Noreturn void become_shell(char *const argv[], const char *input, int output_fd)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
    const int input_fd = open(input, O_RDWR);
    if (input_fd < 0 || dup2(input_fd, STDIN_FILENO) < 0 || dup2(output_fd, STDOUT_FILENO) < 0 ||
        dup2(output_fd, STDERR_FILENO) < 0)
        _exit(NOT_STARTED);
    ioctl(STDIN_FILENO, TIOCSCTTY, 0);
    for (int fd = STDERR_FILENO + 1; fd < FD_SETSIZE; fd++)
        close(fd);
    execv("/bin/sh", argv);
    _exit(NOT_STARTED);
}

int wl_shell_start(char *const argv[], const char *input, int output_fd, pid_t *pid)
{
    int started[2];
    if (pipe(started) != 0)
        return errno;
    /* No handler of ours may run in the child. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    *pid = fork();
    if (*pid == 0)
        become_shell(argv, input, output_fd);
    const int error = *pid < 0 ? errno : 0;
    /* The child closes the pipe once it has its session and its terminal. */
    close(started[1]);
    const bool waited = read(started[0], &(char){0}, 1) == 0;
    close(started[0]);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return waited ? error : EIO;
}
