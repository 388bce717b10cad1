/* The figures of one segment and workload. Times are nanoseconds, in doubles where they are
 * interpolated. docs/statistics.md gives the methods. */
#pragma once

#include "wirelag/model/model.h"
#include "wirelag/stats/format.h"

#define WL_EXACT_MAX 4096 /* samples of a group up to which live percentiles are exact */
#define WL_WHOLE 0        /* for `last`: the whole group, not its last so many samples */
#define WL_SLOWEST_MAX 10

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
    uint64_t independent; /* keys that share their luck, as in one write, count as one */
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
     * the keys that this one spared, with the arm of its 95% interval. */
    double harmless_ns;
    double work_ns;
    double doubt_ns;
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
    bool slow; /* some keys are, so advice is in order */
    double wire_out_ns;
    double board_ns;
    double wire_back_ns;
    bool knows_wait; /* these two add up to `board_ns` */
    double frame_wait_ns;
    double work_ns;
    double doubt_ns; /* how far off either may be: the arm of a 95% interval */
};

struct wl_slow_key {
    uint64_t seq;
    int64_t settle_ns;
    uint32_t bytes;
};

/* Keys whose settle time is over the budget. Their number is among the counts. */
struct wl_slow_keys {
    uint64_t responses; /* a merged key has none of its own */
    uint64_t bytes;
    size_t listed;
    struct wl_slow_key slowest[WL_SLOWEST_MAX]; /* slowest first; of a tie, the earlier */
};

struct wl_summary {
    struct wl_counts counts;
    uint64_t batches; /* writes that the sent keys went out in */
    struct wl_stats figures[WL_FIGURE_COUNT];
    bool has_median_bytes;
    double median_bytes;      /* of `ok` responses; under the idle workload, of a stretch */
    struct wl_quantile bytes; /* the same with its interval; its `ns` are bytes */
    int64_t budget_ns;        /* or WL_NO_TIME */
    struct wl_slow_keys slow;
    struct wl_pacing pacing;
    struct wl_split split;
    bool exact; /* if not, percentiles are within 0.1% and their intervals that much wider */
    bool
        watched; /* set it on a copy: verdicts with it then hold however often they are looked at */
};

const char *wl_pacing_name(enum wl_pacing_kind kind); /* "tick", "sleep" and so on */

/* Whether there is a budget, and a settle time to hold against it. */
bool wl_summary_knows_slow(const struct wl_summary *summary);

/* The whole group, or its `last` samples at a cost in proportion to `last`. A NULL group is an
 * empty one. The cost of a whole group's summary grows only with the samples added since the last
 * one. It is kept until the group changes, so asking again is free; so is the last window asked
 * for. */
const struct wl_summary *wl_group_summary(const struct wl_group *group, size_t last);

/* Makes every whole group's summary exact until it next changes, by going over its samples.
 * Call it when a run or a replay has ended. Fails with WL_ERR_FILE when out of memory. */
enum wl_status wl_model_refine(const struct wl_model *model, struct wl_error *err);
