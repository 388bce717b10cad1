/* What is kept about a group from one look to the next, so that a look costs only as much as the
 * samples that came since. It lives in the group's memo. */
#pragma once

#include "tally.h"
#include "wirelag/stats/log_histogram.h"

/* What a group's first `samples` samples add up to. */
struct wl_totals {
    size_t samples;
    struct wl_tally tally;
    /* One a series, once there are over WL_EXACT_MAX samples. Without memory for them, the views go
     * through the samples instead: slower, and as right. */
    struct wl_log_histogram *histograms;
};

struct wl_summary_cache {
    struct wl_summary summary;
    uint64_t revision; /* the group's, when it was made */
    size_t start;
    bool filled;
};

/* The last density grid that was asked for. */
struct wl_density_cache {
    size_t samples;
    size_t rtt_bins; /* 0 while it holds nothing */
    size_t settle_bins;
    double *edges_ns; /* for rtt, then for settle */
    uint64_t *counts;
};

struct wl_digest {
    struct wl_totals totals;
    bool unpaced; /* these two are the settings that the totals and the snapshots were counted under
                   */
    struct wl_budget budget;
    struct wl_snapshot *latest_snapshot; /* earlier totals, for a replay to go back to */
    struct wl_summary_cache whole;
    struct wl_summary_cache window;
    struct wl_density_cache density;
};

/* With its totals brought up to date. NULL for a NULL group, or when out of memory. */
struct wl_digest *wl_digest_of(const struct wl_group *group);

void wl_density_cache_free(struct wl_density_cache *cache);

/* The first of the group's last `last` samples. */
static inline size_t wl_window_start(const struct wl_group *group, size_t last)
{
    const size_t count = wl_group_sample_count(group);
    return last == WL_WHOLE || last >= count ? 0 : count - last;
}
