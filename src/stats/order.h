/* Order statistics: which ranks a percentile and its interval need, and finding them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Ranks count from 0. The percentile lies `weight` of the way from `below` to `above`. */
struct wl_ranks {
    size_t below;
    size_t above;
    double weight;
    bool bounded; /* whether `low` and `high` enclose the true percentile 95 times in 100 */
    size_t low;
    size_t high;
};

/* For `count` values, at least one, that are worth `independent` separate draws. */
struct wl_ranks wl_ranks_of(double fraction, size_t count, size_t independent);

/* The fewest independent values that give the percentile an interval. */
uint64_t wl_ranks_needed(double fraction);

/* Rearranges `values` so that each of `ranks` holds what it would if they were sorted. */
void wl_select(int64_t *values, size_t count, const size_t *ranks, size_t rank_count);

/* For 1 to WL_LATTICE_MAX values, which stay as they are: a percentile, and how far apart those at
 * `fraction` from either end are. */
double wl_quantile_of(const int64_t *values, size_t count, double fraction);
double wl_spread_of(const int64_t *values, size_t count, double fraction);
