/* run --find-limit: the fastest typing that loses nothing and stays within the budget. */
#ifndef WIRELAG_FIND_LIMIT_H
#define WIRELAG_FIND_LIMIT_H

#include "wirelag/headless.h"

/* Starts zeroed; a rate of 0 means none yet. */
struct wl_limit_search {
    double passed_hz;
    double failed_hz;
};

/* Doubles until a rate fails, then halves the range to within 10%. 0 when it is done. */
double wl_limit_next_hz(const struct wl_limit_search *search);

/* Measures a segment for each rate tried, and finishes the run. */
enum wl_status wl_find_limit(struct wl_headless *headless, struct wl_block block,
                             struct wl_error *err);

#endif
