/* The simulated board as a link, on wl_now_ns's clock. */
#pragma once

#include "wirelag/link/link.h"
#include "wirelag/sim/sim.h"

/* Both sides start at `line` (115200 baud if it has no rate). Then the `count` NAME=VALUE strings
 * apply to the board alone, so "baud=9600" makes a mismatch. Close it with wl_link_close. Fails
 * with WL_ERR_USAGE for a bad setting. */
enum wl_status wl_sim_link_open(const struct wl_line *line, const char *const *settings,
                                size_t count, struct wl_link **link, struct wl_error *err);

/* The value that a setting had at opening, such as "30" for "fps"; false for an unknown name.
 * `link` must come from wl_sim_link_open. Any thread may ask while the link is open. */
bool wl_sim_link_setting(const struct wl_link *link, const char *name, char out[WL_SIM_VALUE_SIZE]);
