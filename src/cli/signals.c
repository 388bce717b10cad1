#include "wirelag/cli/cli.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "wirelag/base/clock.h"

/* timeout(1) signals a process and then its group, which is still one request. */
#define ONE_REQUEST_NS (100 * WL_MS)

#define BLOCKED_OUTPUT_S 2

static atomic_bool only_output_left;
static atomic_int caught;
static atomic_int_least64_t caught_ns;

static void count_signal(int number)
{
    (void)number;
    const int64_t now_ns = wl_now_ns();
    if (now_ns - atomic_exchange(&caught_ns, now_ns) > ONE_REQUEST_NS)
        atomic_fetch_add(&caught, 1);
    if (atomic_load(&only_output_left))
        alarm(BLOCKED_OUTPUT_S);
}

void wl_signals_catch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGQUIT};
    struct sigaction action = {.sa_handler = count_signal};
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < WL_COUNT(numbers); i++)
        sigaction(numbers[i], &action, NULL);
    struct sigaction inherited;
    if (sigaction(SIGHUP, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
    /* If this one stayed ignored, a command's exit status would be lost. */
    signal(SIGCHLD, SIG_DFL);
    signal(SIGPIPE, SIG_IGN);
}

int wl_signals_count(void)
{
    return atomic_load(&caught);
}

static void exit_if_blocked(int number)
{
    (void)number;
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        /* The console draws through standard input when standard output is redirected. */
        const bool is_output = fd != STDIN_FILENO || isatty(fd);
        if (is_output && poll(&(struct pollfd){fd, POLLOUT, 0}, 1, 0) == 0)
            _exit(WL_ERR_FILE);
    }
    alarm(BLOCKED_OUTPUT_S);
}

void wl_signals_end_blocked_output(void)
{
    if (atomic_exchange(&only_output_left, true))
        return;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = exit_if_blocked, .sa_flags = SA_RESTART},
              NULL);
    if (wl_signals_count() > 0)
        alarm(BLOCKED_OUTPUT_S);
}
