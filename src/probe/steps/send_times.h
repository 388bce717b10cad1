/* When to send the next key.
 *
 * A pause counted from a response inherits the phase of the board's frame clock. So each send time
 * is drawn from the previous one instead, far enough on that the response is nearly always over by
 * then, which makes the phase a random walk that covers the frame evenly in the long run.
 * Once the frame clock is known, keys are aimed so that they cover it evenly in the short run too.
 */
#ifndef WIRELAG_PROBE_SEND_TIMES_H
#define WIRELAG_PROBE_SEND_TIMES_H

#include "match/response_times.h"
#include "wirelag/rng.h"

struct wl_send_times {
    const struct wl_response_times *responses;
    struct wl_rng rng;
};

/* The next send time, after a key that was sent at `sent_ns` and waited `quiet_ns` out by now. */
int64_t wl_send_time_after_key_ns(struct wl_send_times *times, int64_t sent_ns, int64_t quiet_ns,
                                  int64_t now_ns);

/* The same after anything else, such as erasing, whose end may be in step with the board. */
int64_t wl_send_time_afresh_ns(struct wl_send_times *times, int64_t now_ns);

/* The time from one key to the next on a schedule, and a random offset for its first key. */
int64_t wl_send_interval_ns(struct wl_send_times *times, double rate_hz);
int64_t wl_send_offset_ns(struct wl_send_times *times, double rate_hz);

#endif
