/* The latest spells in which this process did not run, and which keys they touch. A stall that only
 * hides the middle of a response, or in which nothing came, changes no figure. Such keys are kept,
 * or slow ones would be left out more often than fast ones. */
#ifndef WIRELAG_PROBE_STALLS_H
#define WIRELAG_PROBE_STALLS_H

#include "wirelag/probe.h"

enum { WL_STALLS_KEPT = 64 };

/* Starts zeroed. */
struct wl_stalls {
    struct wl_stall latest[WL_STALLS_KEPT];
    uint64_t count;
    int64_t forgotten_ns; /* the end of the latest that there was no room for */
};

/* The moments that a key's figures come from. */
struct wl_stamps {
    int64_t origin_ns; /* when it was due, if it is timed from then; else when it was sent */
    int64_t sent_ns;
    int64_t first_ns;
    int64_t visible_ns;
    int64_t last_ns;
    int64_t quiet_ns; /* how long after the last byte another would have counted */
};

/* Returns how much of it was not known yet. */
int64_t wl_stalls_add(struct wl_stalls *stalls, struct wl_stall stall);

/* Whether a figure may be wrong by WL_STALL_MIN_NS or more. */
bool wl_stalls_touch(const struct wl_stalls *stalls, const struct wl_stamps *key);

#endif
