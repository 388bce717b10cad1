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
#define WL_SEARCHED_MAX 128          /* times in one search, which bounds how long it takes */
#define WL_BATCH_MARGIN \
    1.2                  /* an adapter moves an interval by up to a batch, and jitter adds to it */
#define WL_PAUSE_RATIO 3 /* an interval so many times the median has a pause in it */

struct wl_period_range {
    double shortest_ns;
    double longest_ns;
};

struct wl_peak {
    double period_ns; /* 0 if there is none */
    double shift_ns;
    double power; /* Rayleigh's statistic: about 1 by chance, and at most the number of times */
};

/* The period at which the times' phases agree best, if `chance` does not explain that. */
struct wl_peak wl_lattice_search(const int64_t *times_ns, size_t count,
                                 struct wl_period_range range, double chance);

/* Keys that are in step with the board, or that never wait, all have one RTT. */
bool wl_phases_are_uniform(const int64_t *rtts_ns, size_t count, double period_ns);

struct wl_lattice {
    double period_ns; /* 0 if there is none */
    double shift_ns;
    double batch_ns; /* if an adapter is known to hold bytes so long, such a miss is no outlier */
    double noise_ns; /* the deviation of an interval from the lattice, strays apart */
    double mean_miss_ns;     /* of all intervals, each counted up to that */
    double strays;           /* the share of the intervals that are far off */
    double chance_of_others; /* that so many not of the median length would fit any period */
    double period_error_ns;  /* these two are standard errors */
    double shift_error_ns;
};

/* A key that shares a frame has an RTT, and no interval. */
struct wl_clock_times {
    const int64_t *intervals_ns;
    size_t interval_count;
    const int64_t *rtts_ns;
    size_t rtt_count;
};

/* The longest period that the intervals fit, and over which their keys' RTTs spread. `chance` is
 * how often intervals with no clock behind them may pass. */
struct wl_lattice wl_lattice_find(struct wl_clock_times times, double batch_ns, double chance);

/* Improves a lattice that is nearly right, by least squares. Unless `shifts`, its shift is 0. */
struct wl_lattice wl_lattice_fit(struct wl_lattice near, const int64_t *intervals_ns, size_t count,
                                 bool shifts);
