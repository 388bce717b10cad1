/* How long the latest responses took, and from that when to send the next key and how far --fast
 * may hurry.
 *
 * A pause counted from a response inherits the phase of the board's frame clock. So each send time
 * is drawn from the previous one instead, far enough on that the response is nearly always over by
 * then, which makes the phase a random walk that covers the frame evenly in the long run.
 * Once the frame clock is known, keys are aimed to cover it evenly in the short run too. */
#pragma once

#include "pace/frame_lock.h"
#include "wirelag/probe/probe.h"

#define WL_LONGEST_FRAME_NS (105 * WL_MS) /* 10 fps, with some room */

enum { WL_RESPONSES_KEPT = 32 };

enum { WL_ERASE_FRAMES_MAX = 16 };

/* The first frames that have shown erases since the last sample. */
struct wl_erase_frames {
    unsigned count;
    int64_t began_ns[WL_ERASE_FRAMES_MAX];
    int64_t waits_ns[WL_ERASE_FRAMES_MAX];
};

/* Starts with only `config` and `rng` set. */
struct wl_response_times {
    const struct wl_probe_config *config;
    struct wl_rng rng;
    int64_t settles_ns[WL_RESPONSES_KEPT];
    size_t count; /* of responses since the board or the workload last changed */
    int64_t longest_pause_ns;
    int64_t unhurried_ns; /* the slowest response at the ordinary pace */
    unsigned slow_streak;
    bool slowed_down;
    struct wl_frame_lock frames;
    struct wl_erase_frames erasing;
};

void wl_response_times_forget(struct wl_response_times *times);

/* True if --fast has just had to slow down, because hurrying made the board answer later. */
bool wl_response_times_add(struct wl_response_times *times, int64_t settle_ns,
                           int64_t longest_pause_ns);

/* A pause inside a response. Returns whether it is the longest so far. */
bool wl_response_times_add_pause(struct wl_response_times *times, int64_t pause_ns);

/* A frame that began at `began_ns` has shown an erase that was sent at `sent_ns`. Erases are
 * the only keys that follow a frame closely, and so the only ones that a throttle holds back. */
void wl_response_times_add_erase(struct wl_response_times *times, int64_t sent_ns,
                                 int64_t began_ns);

/* Moves out what those frames have shown, if there were several: see struct wl_sample. */
void wl_response_times_take_erases(struct wl_response_times *times, uint32_t *redraw_us,
                                   uint32_t *held_us);

/* The next key's quiet window, which is never under `floor_ns`. */
int64_t wl_quiet_window_ns(const struct wl_response_times *times, int64_t floor_ns);

/* Recent settle times: their mean or 0, and one that only a queue of keys exceeds. */
int64_t wl_typical_settle_ns(const struct wl_response_times *times);
int64_t wl_slowest_settle_ns(const struct wl_response_times *times);

/* The next send time, after a key that was sent at `sent_ns` and waited `quiet_ns` out by now. Give
 * WL_NO_TIME after anything else, such as erasing, whose end may be in step with the board. */
int64_t wl_send_time_ns(struct wl_response_times *times, int64_t sent_ns, int64_t quiet_ns,
                        int64_t now_ns);

/* The time from one key to the next on a schedule, and a random offset for its first key. */
int64_t wl_send_interval_ns(struct wl_response_times *times, double rate_hz);
int64_t wl_send_offset_ns(struct wl_response_times *times, double rate_hz);
