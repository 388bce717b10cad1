/* Knows a screen again. The probe notes the state after each key of a slow rehearsal, and the
 * timing looks for those states among the bytes when the same keys go out at speed. */
#pragma once

#include "wirelag/model/event.h"
#include "wirelag/screen/screen.h"

/* Fills in the hashes and the cursor, for the `rows`, `beside` and caret that are set. */
void wl_state_take(struct wl_screen_state *state, struct wl_screen *screen);

bool wl_state_shows(const struct wl_screen_state *state, struct wl_screen *screen);
