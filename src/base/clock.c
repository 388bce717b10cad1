#include "wirelag/clock.h"

#include <errno.h>
#include <time.h>

static int64_t read_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * WL_S + now.tv_nsec;
}

int64_t wl_now_ns(void)
{
    return read_clock_ns(CLOCK_MONOTONIC);
}

int64_t wl_unix_ns(void)
{
    return read_clock_ns(CLOCK_REALTIME);
}

int wl_poll_until(struct pollfd *fds, size_t count, int64_t deadline_ns)
{
    const int64_t now_ns = wl_now_ns();
    const int64_t left_ns = deadline_ns > now_ns ? deadline_ns - now_ns : 0;
    const struct timespec left = {.tv_sec = (time_t)(left_ns / WL_S), .tv_nsec = left_ns % WL_S};
    const int ready = ppoll(fds, count, deadline_ns == WL_NEVER ? NULL : &left, NULL);
    return ready < 0 && errno == EINTR ? 0 : ready;
}

void wl_pause_ns(int64_t duration_ns)
{
    const int64_t end_ns = wl_now_ns() + duration_ns;
    while (wl_now_ns() < end_ns)
        wl_poll_until(NULL, 0, end_ns);
}
