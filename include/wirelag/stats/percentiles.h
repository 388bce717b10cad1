/* The median, p95 and p99 of a struct wl_stats whose other members are set, with its count above 0.
 * They interpolate linearly between ranks. */
#pragma once

#include "wirelag/stats/log_histogram.h"
#include "wirelag/stats/summary.h"

/* Exact. It rearranges the values. */
void wl_select_percentiles(struct wl_stats *stats, int64_t *values, size_t count);

/* Within 0.1%. An interval takes in the whole of its end bins, so that it encloses the exact one.
 */
void wl_estimate_percentiles(struct wl_stats *stats, const struct wl_log_histogram *histogram);
