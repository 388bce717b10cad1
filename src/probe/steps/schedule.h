/* Typing at a rate. The row has to be erased now and then, which is not the board's fault, so the
 * schedule stands still meanwhile. Time that the board itself costs is charged all the same. */
#pragma once

#include "steps/step.h"

/* Starts zeroed. */
struct wl_schedule {
    bool running;
    int64_t suspended_ns;            /* or 0 */
    int64_t charged_ns;              /* how much of the suspension was the board's stall */
    int64_t waits_ns[WL_FLIGHT_MAX]; /* until each letter of this row showed */
    size_t wait_count;
    uint64_t shown_count; /* the flight's, when they were last noted */
};

void wl_schedule_suspend(struct wl_schedule *schedule, int64_t now_ns);
void wl_schedule_charge(struct wl_schedule *schedule, int64_t stall_ns);

/* Call after each look at the screen. */
void wl_schedule_note_waits(struct wl_schedule *schedule, const struct wl_flight *flight);

/* The last letter before a suspension has shown. Returns whether the board was falling behind. */
bool wl_schedule_caught_up(struct wl_schedule *schedule, const struct wl_context *cx);

/* Returns when the next key is due, given when it would have been. */
int64_t wl_schedule_resume(struct wl_schedule *schedule, const struct wl_context *cx,
                           int64_t due_ns, double rate_hz);
