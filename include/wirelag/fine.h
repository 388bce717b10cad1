/* A histogram with 1,024 bins to the octave, so that none is wider than 0.1% of its values, and
 * values below 2,048 have a bin each. Only octaves in use take memory. Negative values count as 0.
 */
#ifndef WIRELAG_FINE_H
#define WIRELAG_FINE_H

#include <stdbool.h>
#include <stdint.h>

enum { WL_FINE_BITS = 10, WL_FINE_BINS = 1 << WL_FINE_BITS, WL_FINE_ROW = 32, WL_FINE_PAGES = 54 };

/* The sums over the page and over each row of bins keep a look-up to about a hundred steps. */
struct wl_fine_page {
    uint32_t total;
    uint32_t rows[WL_FINE_BINS / WL_FINE_ROW];
    uint32_t bins[WL_FINE_BINS];
};

/* Start it at zero. */
struct wl_fine {
    struct wl_fine_page *pages[WL_FINE_PAGES];
};

/* The bin that holds one rank. */
struct wl_fine_bin {
    int64_t low; /* the least and greatest values that it takes */
    int64_t high;
    uint64_t below; /* values in earlier bins */
    uint64_t count;
};

bool wl_fine_add(struct wl_fine *fine, int64_t value); /* false when out of memory */
void wl_fine_free(struct wl_fine *fine);

/* `rank` counts from 0, and must be less than the number of values. */
struct wl_fine_bin wl_fine_find(const struct wl_fine *fine, uint64_t rank);

/* How many values are below `edge`, taking those in its bin as evenly spread. */
uint64_t wl_fine_below(const struct wl_fine *fine, double edge);

#endif
