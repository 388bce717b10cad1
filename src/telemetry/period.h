/* One workload's figures over a stretch of time, in memory that does not grow. */
#ifndef WIRELAG_TELEMETRY_PERIOD_H
#define WIRELAG_TELEMETRY_PERIOD_H

#include "wirelag/counts.h"
#include "wirelag/fine.h"

#define WL_PERIOD_EXACT 256 /* values; past these, percentiles are within 0.1% */

struct wl_spread {
    uint64_t count;
    int64_t min_ns;
    int64_t max_ns;
    double sum_ns;
    int64_t sorted_ns[WL_PERIOD_EXACT];
    struct wl_fine histogram;
    bool incomplete; /* the histogram ran out of memory, so there are no percentiles */
};

/* Start it at zero. */
struct wl_period {
    struct wl_counts counts;
    struct wl_spread figures[WL_FIGURE_COUNT];
};

void wl_period_add(struct wl_period *period, const struct wl_event *sample, int64_t budget_ns);

/* Frees its memory and starts it again. */
void wl_period_clear(struct wl_period *period);

/* Needs a complete spread of at least one value. `fraction` is from 0 to 1. */
double wl_spread_percentile_ns(const struct wl_spread *spread, double fraction);

#endif
