/* The latest spells in which this process did not run, and the figures that they spoil. */
#pragma once

#include "wirelag/model/key_note.h"

enum { WL_HOST_STALLS_KEPT = 256 };

/* Starts zeroed. */
struct wl_host_stalls {
    struct wl_host_stall latest[WL_HOST_STALLS_KEPT];
    uint64_t count;
    int64_t forgotten_ns; /* the end of the latest that there was no room for */
};

void wl_host_stalls_add(struct wl_host_stalls *stalls, struct wl_host_stall stall);

/* The moments that a key's figures come from. */
struct wl_moments {
    int64_t origin_ns; /* when it was due, if it is timed from then; else when it was sent */
    int64_t sent_ns;
    int64_t first_ns;
    int64_t visible_ns;
    int64_t last_ns;
    int64_t quiet_ns; /* how long after the last byte another would have counted */
};

/* Whether a figure may be wrong by WL_HOST_STALL_MIN_NS or more, and by over a twentieth. A stall
 * that only hides the middle of a response, or in which nothing came, changes no figure. Such keys
 * are kept, or slow ones would be left out more often than fast ones. */
bool wl_host_stalls_touch(const struct wl_host_stalls *stalls, const struct wl_moments *key);

/* How much of the time between the two this process was away. */
int64_t wl_host_away_ns(const struct wl_host_stalls *stalls, int64_t from_ns, int64_t to_ns);
