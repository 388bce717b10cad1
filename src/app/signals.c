#include "signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

#include "wirelag/error.h"

static atomic_int caught;

static void count_signal(int number)
{
    (void)number;
    atomic_fetch_add(&caught, 1);
}

void wl_signals_catch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    struct sigaction action = {.sa_handler = count_signal};
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < WL_COUNT(numbers); i++)
        sigaction(numbers[i], &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

int wl_signals_count(void)
{
    return atomic_load(&caught);
}
