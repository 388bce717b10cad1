/* Whether a change helped. Each verdict is a few dozen operations on two summaries. */
#ifndef WIRELAG_VERDICT_H
#define WIRELAG_VERDICT_H

#include "wirelag/summary.h"

enum wl_statistic { WL_STATISTIC_MEDIAN, WL_STATISTIC_P95, WL_STATISTIC_COUNT };

enum wl_call {
    WL_CALL_NO_DATA, /* one side lacks the figure; no member of the verdict means anything */
    WL_CALL_TOO_FEW, /* there is a difference, but no interval */
    WL_CALL_NOT_SHOWN,
    WL_CALL_BETTER,
    WL_CALL_WORSE,
};

/* Nanoseconds for latencies; percent of the keys for loss. */
struct wl_verdict {
    enum wl_call call;
    bool is_loss;
    double baseline;
    double candidate;
    double difference; /* candidate less baseline, and its 95% interval */
    double low;
    double high;
    /* About how many more samples the smaller side needs, the other keeping up, to get an interval
     * or to decide a difference of this size. 0 if it is decided, or if no million would do. */
    uint64_t more_samples;
};

struct wl_verdict wl_verdict_latency(const struct wl_summary *baseline,
                                     const struct wl_summary *candidate, enum wl_figure figure,
                                     enum wl_statistic statistic);
struct wl_verdict wl_verdict_loss(const struct wl_summary *baseline,
                                  const struct wl_summary *candidate);
/* As for loss, but of the keys with another status that is unwanted. */
struct wl_verdict wl_verdict_share(const struct wl_summary *baseline,
                                   const struct wl_summary *candidate, enum wl_outcome outcome);

struct wl_group;

/* Whether more of the candidate's keys than chance explains are slower than the baseline's slowest
 * by so many percent and `slack_ns`. It shows a new stall sooner than a p95's interval does. Unlike
 * a verdict, it goes over the samples. */
bool wl_tail_is_heavier(const struct wl_group *baseline, const struct wl_group *candidate,
                        enum wl_figure figure, double percent, int64_t slack_ns);

const char *wl_statistic_name(enum wl_statistic statistic); /* "median" or "p95" */

/* "faster", "slower" ("fewer lost", "more lost"), "no difference shown", "too few samples" or
 * "no data". */
const char *wl_verdict_name(const struct wl_verdict *verdict);

#endif
