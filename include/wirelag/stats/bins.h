/* A group's samples, counted into the bins of a caller's axes. `group` and `last` are as for
 * wl_group_summary. */
#pragma once

#include "wirelag/stats/summary.h"

/* Bin i is from edges_ns[i] up to but not including edges_ns[i + 1]. */
struct wl_bins {
    const double *edges_ns; /* count + 1 of them, rising */
    size_t count;
};

/* Fills counts[bins.count]. Values outside the edges go into the first and last bins if `clamp`,
 * and nowhere otherwise. In a large group an edge is honoured to within 0.1%. */
void wl_group_histogram(const struct wl_group *group, size_t last, enum wl_figure figure,
                        struct wl_bins bins, bool clamp, uint64_t *counts);

/* The same for a whole group, clamping, from a pass over its samples. */
void wl_group_exact_histogram(const struct wl_group *group, enum wl_figure figure,
                              struct wl_bins bins, uint64_t *counts);

/* Fills counts[settle bin * rtt.count + rtt bin], clamping. The last grid of a large group is
 * kept and added to, so only a change of edges costs a pass over the samples. */
void wl_group_density(const struct wl_group *group, size_t last, struct wl_bins rtt,
                      struct wl_bins settle, uint64_t *counts);
