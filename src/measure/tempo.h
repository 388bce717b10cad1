/* When to send the next key, and how much silence ends its response.
 *
 * A pause counted from a response inherits the phase of the board's frame clock. So each send time
 * is drawn from the previous one instead, far enough on that the response is nearly always over by
 * then, which makes the phase a random walk that covers the frame evenly. */
#ifndef WIRELAG_MEASURE_TEMPO_H
#define WIRELAG_MEASURE_TEMPO_H

#include "wirelag/measure.h"
#include "wirelag/rng.h"

enum { WL_TEMPO_HISTORY = 32 };

struct wl_tempo {
    const struct wl_measure_config *config;
    struct wl_rng rng;
    int64_t settles_ns[WL_TEMPO_HISTORY];
    size_t count; /* of responses since the board last changed */

    /* What --fast has learnt. */
    int64_t longest_pause_ns;
    int64_t unhurried_ns; /* the slowest response at the ordinary pace */
    int64_t fast_gap_ns;
    unsigned slow_streak;
};

void wl_tempo_init(struct wl_tempo *tempo, const struct wl_measure_config *config);

/* The board or the workload has changed. */
void wl_tempo_forget(struct wl_tempo *tempo);

/* Returns true if --fast has had to slow down, because hurrying made the board answer later. */
bool wl_tempo_saw_response(struct wl_tempo *tempo, int64_t settle_ns, int64_t longest_pause_ns);

/* The quiet window for the next key; never under `floor_ns`. */
int64_t wl_tempo_quiet_ns(const struct wl_tempo *tempo, int64_t floor_ns);

/* The mean settle time of late, or 0; and one that only a queue of keys would exceed. */
int64_t wl_tempo_typical_ns(const struct wl_tempo *tempo);
int64_t wl_tempo_slowest_ns(const struct wl_tempo *tempo);

/* The next send time, after a key that was sent at `sent_ns` and waited `quiet_ns` out by now. */
int64_t wl_tempo_after_key_ns(struct wl_tempo *tempo, int64_t sent_ns, int64_t quiet_ns,
                              int64_t now_ns);

/* The same after anything else, such as erasing, whose end may be in step with the board. */
int64_t wl_tempo_afresh_ns(struct wl_tempo *tempo, int64_t now_ns);

/* The time from one key to the next on a schedule, and a random part of it. */
int64_t wl_tempo_interval_ns(struct wl_tempo *tempo, double rate_hz);
int64_t wl_tempo_offset_ns(struct wl_tempo *tempo, double rate_hz);

#endif
