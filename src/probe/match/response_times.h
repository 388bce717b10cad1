/* How long the latest responses took, and from that how far --fast may hurry. */
#ifndef WIRELAG_PROBE_RESPONSE_TIMES_H
#define WIRELAG_PROBE_RESPONSE_TIMES_H

#include "match/frame_lock.h"
#include "wirelag/probe.h"

#define WL_LONGEST_FRAME_NS (105 * WL_MS) /* 10 fps, with some room */

enum { WL_RESPONSES_KEPT = 32 };

/* The frames that have shown erases since the last sample. */
struct wl_erase_frames {
    unsigned count;
    int64_t first_ns; /* when the first began, and the last */
    int64_t last_ns;
    int64_t first_wait_ns;
    size_t first_erases;
    int64_t held_ns; /* the least that a later one waited beyond what the first explains */
};

/* Starts with only `config` set. */
struct wl_response_times {
    const struct wl_probe_config *config;
    int64_t settles_ns[WL_RESPONSES_KEPT];
    size_t count; /* of responses since the board or the workload last changed */
    int64_t longest_pause_ns;
    int64_t unhurried_ns; /* the slowest response at the ordinary pace */
    unsigned slow_streak;
    bool slowed_down;
    struct wl_frame_lock frames;
    struct wl_erase_frames erasing;
};

struct wl_spread {
    int64_t mean_ns;
    int64_t bound_ns; /* what responses seldom outlast, leaving out what no frame cap explains */
};

void wl_response_times_forget(struct wl_response_times *times);

/* Returns true if --fast has just had to slow down, because hurrying made the board answer later.
 */
bool wl_response_times_add(struct wl_response_times *times, int64_t settle_ns,
                           int64_t longest_pause_ns);

/* A pause inside a response. Returns whether it is the longest so far. */
bool wl_response_times_add_pause(struct wl_response_times *times, int64_t pause_ns);

/* A frame that began at `began_ns` has shown so many erases, awaited since `since_ns`. Erases are
 * the only keys that follow a frame closely, and so the only ones that a throttle holds back. */
void wl_response_times_add_erases(struct wl_response_times *times, int64_t since_ns,
                                  int64_t began_ns, size_t erases);

/* Moves what those frames have shown into the next sample. */
void wl_response_times_tell(struct wl_response_times *times, struct wl_sample *sample);

/* The mean pause before the next key, and its quiet window, which is never under `floor_ns`. */
int64_t wl_gap_ns(const struct wl_response_times *times);
int64_t wl_quiet_window_ns(const struct wl_response_times *times, int64_t floor_ns);

/* Recent settle times: their spread, their mean or 0, and one that only a queue of keys exceeds. */
struct wl_spread wl_settle_spread(const struct wl_response_times *times);
int64_t wl_typical_settle_ns(const struct wl_response_times *times);
int64_t wl_slowest_settle_ns(const struct wl_response_times *times);

#endif
