/* How long the board usually stays silent after a key, and whether a silence is a stall. */
#pragma once

#include "wirelag/model/event.h"

enum { WL_WAITS_KEPT = 64 };

/* Keys of one sort are expected to cost the board about the same. */
struct wl_wait {
    enum wl_workload workload;
    enum wl_effect_kind effect;
    int64_t silence_ns;
};

/* Starts zeroed. */
struct wl_waits {
    struct wl_wait latest[WL_WAITS_KEPT];
    size_t count;
};

/* Only for a key that was sent to an idle board: one that queues behind others hears no silence. */
void wl_waits_add(struct wl_waits *waits, struct wl_wait wait);

bool wl_is_stall(const struct wl_waits *waits, struct wl_wait wait, int64_t budget_ns);
