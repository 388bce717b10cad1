/* A time axis, by the same rules in the console, the pictures and the text. Its range ends on round
 * numbers, so that it stays still while samples arrive. */
#pragma once

#include <math.h>

#include "wirelag/stats/summary.h"

#define WL_TICKS_MAX 64

enum wl_scale { WL_SCALE_AUTO, WL_SCALE_LINEAR, WL_SCALE_LOG, WL_SCALE_COUNT };

struct wl_axis {
    bool log;
    double low_ns;
    double high_ns;
};

/* What has to fit. */
struct wl_extent {
    double min_ns;
    double max_ns;
    double lowest_median_ns;
};

#define WL_EMPTY_EXTENT ((struct wl_extent){INFINITY, -INFINITY, INFINITY})

void wl_extent_add(struct wl_extent *extent,
                   const struct wl_stats *stats); /* which may be absent */

/* Whether a linear axis would squeeze some peak into its first few bins. */
bool wl_extent_is_crowded(struct wl_extent extent);

struct wl_axis wl_axis_fit(struct wl_extent extent, enum wl_scale scale);

/* From a time to its place along the axis, from 0 to 1, and back. */
double wl_axis_place(struct wl_axis axis, double ns);
double wl_axis_time_ns(struct wl_axis axis, double place);

/* Round times, rising, whose labels fit an axis that is so many characters long. Returns how many.
 */
size_t wl_axis_ticks(struct wl_axis axis, int width, double ticks_ns[WL_TICKS_MAX]);
