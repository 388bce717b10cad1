/* Everything about a run of samples that can be added up one at a time. */
#pragma once

#include "wirelag/model/model.h"

/* The series of values that percentiles are taken over. */
enum wl_series {
    WL_SERIES_RTT = WL_FIGURE_RTT,
    WL_SERIES_VISIBLE = WL_FIGURE_VISIBLE,
    WL_SERIES_SETTLE = WL_FIGURE_SETTLE,
    WL_SERIES_BYTES,
    WL_SERIES_COUNT,
};

/* WL_NO_TIME if the sample is not part of the series. */
static inline int64_t wl_series_value(const struct wl_sample *sample, enum wl_series series)
{
    const enum wl_outcome outcome = sample->outcome;
    if (sample->workload == WL_WORKLOAD_IDLE)
        return series == WL_SERIES_BYTES && outcome != WL_OUTCOME_WARMUP ? sample->bytes
                                                                         : WL_NO_TIME;
    const bool settled = outcome == WL_OUTCOME_OK || outcome == WL_OUTCOME_MERGED;
    const bool answered = settled || outcome == WL_OUTCOME_UNSETTLED;
    switch (series) {
    case WL_SERIES_RTT:
        return answered ? sample->rtt_ns : WL_NO_TIME;
    case WL_SERIES_VISIBLE:
        return answered ? sample->visible_ns : WL_NO_TIME;
    case WL_SERIES_SETTLE:
        return settled ? sample->settle_ns : WL_NO_TIME;
    default:
        return outcome == WL_OUTCOME_OK && sample->bytes > 0 ? sample->bytes : WL_NO_TIME;
    }
}

/* Start it at zero. */
struct wl_tally {
    struct wl_counts counts;
    struct wl_moments series[WL_SERIES_COUNT];
    struct wl_slow_keys slow;
    uint64_t merged[WL_SERIES_COUNT];
    uint32_t least_sent_bytes; /* the first key of a write has the least */
    uint64_t first_keys;
    uint64_t scheduled;     /* keys timed from when they were due */
    double byte_ns;         /* on the line of the `ok` keys */
    bool mixed_lines;       /* not all of them had that line */
    uint64_t sent_bytes;    /* summed over them */
    uint64_t beat_the_line; /* how many were answered faster than it could carry */
};

void wl_tally_add(struct wl_tally *tally, const struct wl_record *record, int64_t budget_ns);

/* Fills in all but the percentiles and what follows from them. */
void wl_tally_summarise(const struct wl_tally *tally, enum wl_workload workload, double keys_a_draw,
                        struct wl_summary *summary);

/* `summary` must have its percentiles. */
struct wl_split wl_split_of(const struct wl_tally *tally, enum wl_workload workload,
                            bool known_paced, const struct wl_summary *summary);
