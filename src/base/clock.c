#include "wirelag/base/clock.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "wirelag/base/text.h"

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

/* Largest first; formatting takes the first that divides evenly. */
static const struct {
    const char *name;
    int64_t ns;
} units[] = {
    {"h", 3600 * WL_S}, {"m", 60 * WL_S}, {"s", WL_S},        {"ms", WL_MS},       {"us", WL_US},
    {"ns", 1},          {"µs", WL_US},    {"min", 60 * WL_S}, {"d", 86400 * WL_S},
};

enum wl_status wl_duration_parse(const char *text, int64_t *ns, struct wl_error *err)
{
    char digits[32] = "";
    const size_t digit_count = strspn(text, "0123456789.");
    double value = 0;
    if (digit_count < sizeof digits)
        memcpy(digits, text, digit_count);
    if (!wl_parse_double(digits, &value))
        return wl_fail(err, WL_ERR_USAGE, "'%s' is not a duration; write it like 80ms or 2s", text);

    const char *unit = text + digit_count + strspn(text + digit_count, " ");
    if (*unit == '\0' && value == 0) {
        *ns = 0;
        return WL_OK;
    }
    for (size_t i = 0; i < WL_COUNT(units); i++) {
        if (strcmp(unit, units[i].name) != 0)
            continue;
        if (value * (double)units[i].ns > (double)WL_DURATION_MAX_NS)
            return wl_fail(err, WL_ERR_USAGE, "'%s' is longer than the limit of a year", text);
        *ns = llround(value * (double)units[i].ns);
        return WL_OK;
    }
    if (*unit != '\0')
        return wl_fail(err, WL_ERR_USAGE,
                       "'%s' is not a duration; write a number such as 1.5, then us, ms, s, m or h",
                       text);
    return wl_fail(err, WL_ERR_USAGE, "'%s' needs a unit of us, ms, s, m or h, as in %sms", text,
                   digits);
}

const char *wl_duration_format(int64_t ns, char out[WL_DURATION_TEXT_SIZE])
{
    size_t i = 0;
    while (ns % units[i].ns != 0)
        i++;
    snprintf(out, WL_DURATION_TEXT_SIZE, "%" PRId64 "%s", ns / units[i].ns,
             ns == 0 ? "s" : units[i].name);
    return out;
}
