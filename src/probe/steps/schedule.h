/* Typing at a rate. The row has to be erased now and then, which is not the board's fault, so the
 * schedule stands still meanwhile. Time that the board itself costs is charged all the same. */
#pragma once

#include "steps/step.h"

/* Starts zeroed. */
struct wl_schedule {
    bool running;
    bool checked;
    int64_t suspended_ns; /* or 0 */
    int64_t charged_ns;   /* how much of the suspension was the board's stall */
};

void wl_schedule_suspend(struct wl_schedule *schedule, int64_t now_ns);
void wl_schedule_charge(struct wl_schedule *schedule, int64_t stall_ns);

/* Warns if the row's last keys have all waited longer than its first ones. */
void wl_schedule_check_backlog(struct wl_schedule *schedule, const struct wl_context *cx);

/* The last letter before a suspension has appeared. */
void wl_schedule_caught_up(struct wl_schedule *schedule, const struct wl_context *cx,
                           const struct wl_key *last);

/* Returns when the next key is due, given when it would have been. */
int64_t wl_schedule_resume(struct wl_schedule *schedule, const struct wl_context *cx,
                           int64_t due_ns, double rate_hz);
