/* Where a series of noisy estimates steps from one level to another. */
#pragma once

#include <stddef.h>

/* A stretch of estimates that are taken to be of one value. */
struct wl_level {
    size_t first; /* the caller's number for the first of them */
    size_t count;
    double mean;
    double variance; /* of that mean */
};

/* Give it up to WL_BUILDS_MAX levels of one estimate each. Joins neighbours until every step that
 * is left is over 5% and beyond chance, allowing for how many places there were to look. Returns
 * the number of levels that are left. */
size_t wl_join_levels(struct wl_level *levels, size_t count);
