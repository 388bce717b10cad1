/* A histogram with 1,024 bins to the octave, so that none is wider than 0.1% of its values, and
 * values below 2,048 have a bin each. Only octaves in use take memory. Negatives count as 0. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { WL_LOG_BITS = 10, WL_LOG_BINS = 1 << WL_LOG_BITS, WL_LOG_ROW = 32, WL_LOG_PAGES = 54 };

/* The sums over the page and over each row of bins keep a look-up to about a hundred steps. */
struct wl_log_page {
    uint32_t total;
    uint32_t rows[WL_LOG_BINS / WL_LOG_ROW];
    uint32_t bins[WL_LOG_BINS];
};

/* Start it at zero. */
struct wl_log_histogram {
    struct wl_log_page *pages[WL_LOG_PAGES];
};

/* The bin that holds one rank. */
struct wl_log_bin {
    int64_t low; /* the least and greatest values that it takes */
    int64_t high;
    uint64_t below; /* values in earlier bins */
    uint64_t count;
};

bool wl_log_histogram_add(struct wl_log_histogram *histogram,
                          int64_t value); /* false when out of memory */
void wl_log_histogram_free(struct wl_log_histogram *histogram);

/* `rank` counts from 0, and must be less than the number of values. */
struct wl_log_bin wl_log_histogram_find(const struct wl_log_histogram *histogram, uint64_t rank);

/* How many values are below `edge`, taking those in its bin as evenly spread. */
uint64_t wl_log_histogram_below(const struct wl_log_histogram *histogram, double edge);
