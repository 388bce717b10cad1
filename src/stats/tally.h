/* Everything about a run of samples that can be added up one at a time. */
#pragma once

#include "wirelag/stats/summary.h"

/* Start it at zero. */
struct wl_tally {
    struct wl_counts counts;
    struct wl_moments series[WL_SERIES_COUNT];
    struct wl_slow_keys slow;
    uint64_t merged[WL_SERIES_COUNT];
    uint32_t least_sent_bytes; /* the first key of a write has the least */
    uint64_t first_keys;
    uint64_t phrases;
    uint64_t scheduled;     /* keys timed from when they were due */
    double byte_ns;         /* on the line of the `ok` keys */
    bool mixed_lines;       /* not all of them had that line */
    uint64_t sent_bytes;    /* summed over them */
    uint64_t beat_the_line; /* how many were answered faster than it could carry */
};

void wl_tally_add(struct wl_tally *tally, const struct wl_record *record, struct wl_budget budget);

/* Fills in all but the percentiles and what follows from them. */
void wl_tally_summarise(const struct wl_tally *tally, enum wl_workload workload,
                        double autocorrelation_factor, struct wl_summary *summary);

/* `summary` must have its percentiles. */
struct wl_split wl_split_of(const struct wl_tally *tally, enum wl_workload workload,
                            bool known_paced, const struct wl_summary *summary);
