/* The series of values that percentiles are taken over, and which samples each admits. */
#ifndef WIRELAG_MODEL_RULES_H
#define WIRELAG_MODEL_RULES_H

#include "wirelag/counts.h"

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

#endif
