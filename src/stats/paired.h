/* A percentile of visible in two groups that were sent the same keys. */
#pragma once

#include "wirelag/stats/summary.h"

/* Each side's percentile over the keys that both timed. Its interval holds only the chance that
 * the pairing does not cancel, so it is good for their difference and nothing else. */
struct wl_paired {
    size_t pairs;
    size_t lacking; /* pairs, before the sides are bounded */
    struct wl_quantile baseline;
    struct wl_quantile candidate;
};

/* False if the two do not share a seed and numbered keys, or when out of memory. The cost is
 * bounded, since long groups have no need of pairing and do not get it. */
bool wl_pair_keys(const struct wl_group *baseline, const struct wl_group *candidate,
                  double fraction, struct wl_paired *paired);
