/* What a group's keys show of the board's frame clock, and what follows from knowing it. */
#pragma once

#include "wirelag/stats/lattice.h"
#include "wirelag/stats/summary.h"

/* Keys that have an RTT, from across a group, in order. There is room for no more than would narrow
 * any estimate usefully. A time that is unknown is WL_NO_TIME. */
struct wl_picks {
    size_t count;
    int64_t figures_ns[WL_FIGURE_COUNT][WL_LATTICE_MAX];
    size_t indexes[WL_LATTICE_MAX]; /* among the model's samples */
};

/* There are none unless the keys went one at a time, each when the last was answered. */
void wl_pick_keys(const struct wl_group *group, size_t start, const struct wl_summary *summary,
                  struct wl_picks *picks);

struct wl_pacing wl_pacing_of(const struct wl_group *group, size_t start,
                              const struct wl_picks *picks);

/* Under a timer or a sleep, gives each median and p95 the interval that the keys' phases allow, if
 * that is narrower. */
void wl_narrow_by_phase(const struct wl_picks *picks, struct wl_summary *summary);
