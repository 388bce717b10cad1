/* What the figures say about the board: its frame rate, and where the time goes. */
#ifndef WIRELAG_MODEL_DIAGNOSIS_H
#define WIRELAG_MODEL_DIAGNOSIS_H

#include "tally.h"

#define WL_FRAME_RATE_SAMPLES 1024 /* more would not narrow the estimate */

/* From RTTs in rising order. An adapter's latency timer spreads them evenly too, so the result is
 * "not found" where that could be a fair part of the band. */
struct wl_frame_rate wl_frame_rate_infer(const int64_t *rtts_ns, size_t count,
                                         double latency_timer_ns);

/* `summary` must have its percentiles. */
struct wl_split wl_split_of(const struct wl_tally *tally, enum wl_workload workload,
                            const struct wl_summary *summary);

#endif
