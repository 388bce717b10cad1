/* What a group's keys show of the board's frame clock, and what follows from knowing it. */
#pragma once

#include "evidence.h"

struct wl_pacing wl_pacing_of(const struct wl_group *group, size_t start,
                              const struct wl_counts *counts, const struct wl_picks *picks);

/* Under a timer or a sleep, gives each median and p95 the interval that the keys' phases allow, if
 * that is narrower. */
void wl_narrow_by_phase(const struct wl_picks *picks, struct wl_summary *summary);
