/* How long a response leaves text off the screen that it then draws again in the same place. */
#pragma once

#include "picture.h"

struct wl_flicker {
    const struct wl_picture *before;
    int64_t counted_ns; /* up to when */
    bool any_gone;
    int64_t gone_ns[WL_CELLS_MAX];
};

/* Start with a zeroed struct. `before` must last until the end, and the response begins now. */
void wl_flicker_start(struct wl_flicker *flicker, const struct wl_picture *before, int64_t now_ns);

/* The screen stays as it is until then. */
void wl_flicker_stay(struct wl_flicker *flicker, struct wl_screen *screen, int64_t until_ns);

/* The mean time for which such characters were gone, or 0. */
int64_t wl_flicker_end(const struct wl_flicker *flicker, const struct wl_picture *after);
