/* Gives each key its figures, with hindsight. It is a pure function of the probe's events: the key
 * notes, the stamped bytes and the screens that those draw. It has no clock, runs off the measuring
 * thread, and tells the probe nothing. */
#pragma once

#include "wirelag/model/event.h"

struct wl_timing_config {
    uint16_t columns;
    uint16_t rows;
    bool has_screen;
    int64_t quiet_ns;
    int64_t budget_ns; /* a shorter silence is no stall */
};

struct wl_timing;

/* NULL when out of memory. */
struct wl_timing *wl_timing_new(struct wl_timing_config config);
void wl_timing_free(struct wl_timing *timing);

/* Takes each of the probe's events. Key notes become samples, stalls and warnings, in the order of
 * the keys; all other events are passed on. */
void wl_timing_add(struct wl_timing *timing, const struct wl_event *event, struct wl_sink sink);
