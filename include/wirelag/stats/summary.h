/* The figures of one segment and workload. Times are nanoseconds, in doubles where they are
 * interpolated. docs/statistics.md gives the methods. */
#pragma once

#include "wirelag/model/model.h"
#include "wirelag/stats/format.h"

#define WL_EXACT_MAX 4096 /* samples of a group up to which live percentiles are exact */
#define WL_WHOLE 0        /* for `last`: the whole group, not its last so many samples */
#define WL_SLOWEST_MAX 10
#define WL_Z_95 1.959964 /* the half-width of a 95% interval, in deviations */

/* A percentile, and the 95% interval for it that the samples support, if they support one. A
 * p95 lacks only its upper end until then: `low_ns` holds from two independent samples on. */
struct wl_quantile {
    double ns;
    bool bounded;
    double low_ns;
    double high_ns;
    double shift_ns; /* to where it would be, had the keys covered a frame quite evenly */
};

/* With a count of 0 the figure is absent, and no other member means anything. */
struct wl_stats {
    uint64_t count;
    uint64_t independent; /* correlated keys, as in one write, count as one */
    int64_t min_ns;
    int64_t max_ns;
    uint64_t min_seq; /* ties name the last */
    uint64_t max_seq;
    double mean_ns;
    double stddev_ns; /* the population's */
    struct wl_quantile median;
    struct wl_quantile p95;
    double p99_ns;
};

/* What is given of a figure, in the order of every table: constant, name, member of wl_stats. */
#define WL_STATISTICS(X)           \
    X(MIN, "min", min_ns)          \
    X(MEDIAN, "median", median.ns) \
    X(P95, "p95", p95.ns)          \
    X(P99, "p99", p99_ns)          \
    X(MAX, "max", max_ns)          \
    X(MEAN, "mean", mean_ns)       \
    X(STDDEV, "stddev", stddev_ns)

#define WL_STATISTIC_CONSTANT(id, ...) WL_STATISTIC_##id,
enum wl_statistic { WL_STATISTICS(WL_STATISTIC_CONSTANT) WL_STATISTIC_COUNT };

const char *wl_statistic_name(enum wl_statistic statistic);
const char *wl_statistic_short_name(enum wl_statistic statistic); /* "p50" for the median */
double wl_stats_ns(const struct wl_stats *stats, enum wl_statistic statistic);

/* Extremes, mean and spread, added up a value at a time. Start it at zero. */
struct wl_moments {
    uint64_t count;
    int64_t min;
    int64_t max;
    uint64_t min_seq;
    uint64_t max_seq;
    double origin; /* the sums are of distances from it, which keeps their precision */
    double sum;
    double sum_of_squares;
};

void wl_moments_add(struct wl_moments *moments, int64_t value, uint64_t seq);
struct wl_stats wl_moments_stats(const struct wl_moments *moments); /* without percentiles */

enum wl_pacing_kind {
    WL_PACING_UNKNOWN, /* with a period: a timer or a sleep, which cannot be told apart yet */
    WL_PACING_NONE,
    WL_PACING_TICK,     /* frames are on a free-running timer */
    WL_PACING_SLEEP,    /* the loop looks, draws if need be, and sleeps */
    WL_PACING_THROTTLE, /* it draws at once, unless the last frame began too recently */
};

struct wl_pacing {
    enum wl_pacing_kind kind;
    double period_ns; /* and its 95% interval; with none, only `high_ns`: what it is shown to be
                         under */
    double low_ns;
    double high_ns;
    double unevenness; /* of the work: about the share of keys that it moves past others */
    /* Under a throttle: the longest period that would spare the samples, and the board's time for
     * the keys that this one spared, with the half-width of its 95% interval. */
    double harmless_ns;
    double work_ns;
    double margin_ns;
    double batch_ns; /* how long the adapter may hold a byte, where that is known or shows */
};

/* Whether every key waits for a share of the period. */
static inline bool wl_pacing_has_phase(const struct wl_pacing *pacing)
{
    return pacing->period_ns > 0 && pacing->kind != WL_PACING_THROTTLE;
}

static inline bool wl_pacing_is_known(const struct wl_pacing *pacing)
{
    return pacing->period_ns > 0 || pacing->kind == WL_PACING_NONE;
}

/* Where the median settle time goes. The parts add up to it. */
struct wl_split {
    bool found;
    bool link_is_limit;
    double wire_out_ns;
    double board_ns;
    double wire_back_ns;
    bool knows_wait; /* these two add up to `board_ns` */
    double frame_wait_ns;
    double work_ns;
    double doubt_ns; /* how far off either may be: the half-width of a 95% interval */
};

struct wl_slow_key {
    uint64_t seq;
    enum wl_figure figure; /* its last, which is over the budget */
    int64_t ns;
    uint32_t bytes;
};

/* The samples that are slow. Their number is among the counts. */
struct wl_slow_keys {
    uint64_t responses; /* a merged key has none of its own */
    uint64_t bytes;
    size_t listed;
    struct wl_slow_key slowest[WL_SLOWEST_MAX]; /* slowest first; of a tie, the earlier */
};

struct wl_stalls {
    uint64_t count;
    int64_t longest_ns;
    uint64_t besides_slow; /* those that did not fall on a slow sample */
};

struct wl_summary {
    const struct wl_group *whole_group; /* that it is of; NULL if it is of a window */
    struct wl_counts counts;
    uint64_t batches; /* writes that the sent keys went out in */
    struct wl_stats figures[WL_FIGURE_COUNT];
    bool has_median_bytes;
    double median_bytes;      /* of `ok` responses; under the idle workload, of a stretch */
    struct wl_quantile bytes; /* the same with its interval; its `ns` are bytes */
    int64_t budget_ns;        /* or WL_NO_TIME */
    struct wl_slow_keys slow;
    struct wl_stalls stalls;
    struct wl_pacing pacing;
    struct wl_split split;
    bool exact; /* if not, percentiles are within 0.1% and their intervals that much wider */
    bool
        watched; /* set it on a copy: verdicts with it then hold however often they are looked at */
};

const char *wl_pacing_name(enum wl_pacing_kind kind); /* "tick", "sleep" and so on */

/* Settle if the summary has it, or else visible, or else rtt. */
enum wl_figure wl_summary_last_figure(const struct wl_summary *summary);

/* The slow samples, and the other keys that stalled. */
uint64_t wl_summary_slow_count(const struct wl_summary *summary);

/* Whether some key is known to be slow, or known not to be. */
bool wl_summary_knows_slow(const struct wl_summary *summary);

/* The whole group, or its `last` samples at a cost in proportion to `last`. A NULL group is an
 * empty one. The cost of a whole group's summary grows only with the samples added since the last
 * one. It is kept until the group changes, so asking again is free; so is the last window asked
 * for. */
const struct wl_summary *wl_group_summary(const struct wl_group *group, size_t last);

/* Makes every whole group's summary exact until it next changes, by going over its samples.
 * Call it when a run or a replay has ended. Fails with WL_ERR_FILE when out of memory. */
enum wl_status wl_model_refine(const struct wl_model *model, struct wl_error *err);
