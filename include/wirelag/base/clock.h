/* Clocks and durations. Times are nanoseconds in an int64_t throughout. */
#pragma once

#include <poll.h>
#include <stddef.h>
#include <stdint.h>

#include "wirelag/base/error.h"

#define WL_US INT64_C(1000)
#define WL_MS INT64_C(1000000)
#define WL_S INT64_C(1000000000)
#define WL_NEVER INT64_MAX   /* a deadline that does not come */
#define WL_NO_TIME INT64_MIN /* a figure with no data */
#define WL_DURATION_MAX_NS (WL_S * 3600 * 24 * 366)
#define WL_DURATION_TEXT_SIZE 32

int64_t wl_now_ns(void);  /* monotonic */
int64_t wl_unix_ns(void); /* wall clock */

/* poll(2) up to a deadline on wl_now_ns's clock. Gives 0 at the deadline or on a signal. */
int wl_poll_until(struct pollfd *fds, size_t count, int64_t deadline_ns);

/* Sleeps for the whole time, signals or not. */
void wl_pause_ns(int64_t duration_ns);

/* Reads "250us", "80ms", "1.5s", "10m", "12h" or "0"; fails with WL_ERR_USAGE. */
enum wl_status wl_duration_parse(const char *text, int64_t *ns, struct wl_error *err);

/* Writes the exact form that wl_duration_parse reads back, such as "80ms". Returns `out`. */
const char *wl_duration_format(int64_t ns, char out[WL_DURATION_TEXT_SIZE]);

static inline int64_t wl_min_ns(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t wl_max_ns(int64_t a, int64_t b)
{
    return a > b ? a : b;
}
