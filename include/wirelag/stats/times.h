/* A bounded list of times, for order statistics that need no memory. */
#pragma once

#include "wirelag/stats/lattice.h"

/* Start it with a count of 0. */
struct wl_times {
    size_t count;
    int64_t ns[WL_LATTICE_MAX];
};

void wl_times_add(struct wl_times *times, int64_t ns); /* there must be room */

/* These are 0 for an empty list. */
double wl_times_quantile(const struct wl_times *times, double fraction);
double wl_times_median(const struct wl_times *times);
double wl_times_sum(const struct wl_times *times);

/* The logarithm of the number of ways to take so many. */
double wl_log_choices(double from, double taken);

/* The chance of at least so many successes in so many trials. */
double wl_binomial_tail(size_t successes, size_t trials, double chance);
