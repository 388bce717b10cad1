/* Finds a frame clock in the times of responses. Under one, the time from a response's first byte
 * to that of the next is a whole number of periods plus a shift: none for a timer, and the frame's
 * own length for a sleep. Nothing here allocates, so the measuring thread may call it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WL_LATTICE_MAX 1024             /* intervals in one call */
#define WL_SHORTEST_PERIOD_NS 2000000.0 /* a shorter one is as likely USB polling */
#define WL_COUNTED_MISS_MAX_NS 4.1e6 /* a USB bridge's batch; stalls must not outweigh all else */

struct wl_lattice {
    double period_ns; /* 0 if there is none */
    double shift_ns;
    double batch_ns; /* if an adapter is known to hold bytes so long, such a miss is no outlier */
    double noise_ns; /* the deviation of an interval from the lattice, strays apart */
    double mean_miss_ns;    /* of all intervals, each counted up to that */
    double strays;          /* the share of the intervals that are far off */
    double period_error_ns; /* these two are standard errors */
    double shift_error_ns;
};

/* The longest period that the intervals fit, and over which their keys' RTTs spread. `chance` is
 * how often intervals with no clock behind them may pass. */
struct wl_lattice wl_lattice_find(const int64_t *intervals_ns, const int64_t *rtts_ns, size_t count,
                                  double chance);

/* Improves a lattice that is nearly right, by least squares. Unless `shifts`, its shift is 0. */
struct wl_lattice wl_lattice_fit(struct wl_lattice near, const int64_t *intervals_ns, size_t count,
                                 bool shifts);
