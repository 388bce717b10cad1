/* A signal handler has no argument of its own, hence the one static here. */
#include "rescue.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "wirelag/text.h"

#define NOTED_COUNT 3 /* the first so many are only noted, and the rest are fatal */

static const int numbers[] = {SIGTSTP, SIGCONT, SIGWINCH, SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,
                              SIGABRT, SIGTRAP, SIGSYS,   SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2};

static struct {
    struct termios modes;
    int output_fd;
    char sequence[256];
    struct sigaction before[WL_COUNT(numbers)];
    atomic_bool noted[NSIG];
} rescue;

static void note_signal(int number)
{
    atomic_store(&rescue.noted[number], true);
}

static void restore_and_die(int number)
{
    tcsetattr(STDIN_FILENO, TCSANOW, &rescue.modes);
    const bool stopped = poll(&(struct pollfd){rescue.output_fd, POLLOUT, 0}, 1, 500) <= 0;
    const ssize_t written =
        stopped ? 0 : write(rescue.output_fd, rescue.sequence, strlen(rescue.sequence));
    (void)written;
    wl_rescue_disarm();
    raise(number);
}

void wl_rescue_add_sequence(const char *sequence, size_t len)
{
    wl_text_append(rescue.sequence, sizeof rescue.sequence, "%.*s", (int)len, sequence);
}

void wl_rescue_arm(const struct termios *modes, int output_fd)
{
    rescue.modes = *modes;
    rescue.output_fd = output_fd;
    rescue.sequence[0] = '\0';
    for (size_t i = 0; i < WL_COUNT(numbers); i++) {
        const bool fatal = i >= NOTED_COUNT;
        struct sigaction action = {.sa_handler = fatal ? restore_and_die : note_signal,
                                   .sa_flags = SA_RESTART | SA_ONSTACK};
        sigemptyset(&action.sa_mask);
        sigaction(numbers[i], NULL, &rescue.before[i]);
        if (rescue.before[i].sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

void wl_rescue_disarm(void)
{
    for (size_t i = 0; i < WL_COUNT(numbers); i++)
        sigaction(numbers[i], &rescue.before[i], NULL);
}

bool wl_rescue_take(int number)
{
    return atomic_exchange(&rescue.noted[number], false);
}

void wl_rescue_stop(bool whole_job)
{
    struct sigaction ours;
    sigaction(SIGTSTP, &rescue.before[0], &ours);
    kill(whole_job ? 0 : getpid(), SIGTSTP);
    sigaction(SIGTSTP, &ours, NULL);
}
