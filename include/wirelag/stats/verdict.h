/* Whether a change helped. A verdict is a few dozen operations on two summaries, except that
 * one on the visible time of phrases pairs up to WL_EXACT_MAX keys. */
#pragma once

#include "wirelag/stats/summary.h"

enum wl_call {
    WL_CALL_NO_DATA, /* one side lacks the figure; no member of the verdict means anything */
    WL_CALL_TOO_FEW, /* there is a difference, but no interval */
    WL_CALL_NOT_SHOWN,
    WL_CALL_BETTER,
    WL_CALL_WORSE,
};

/* What a verdict is about: a figure, in nanoseconds; a share of the keys, in percent; or the median
 * response, in bytes. */
enum wl_subject {
    WL_SUBJECT_RTT = WL_FIGURE_RTT,
    WL_SUBJECT_VISIBLE = WL_FIGURE_VISIBLE,
    WL_SUBJECT_SETTLE = WL_FIGURE_SETTLE,
    WL_SUBJECT_LOST,
    WL_SUBJECT_SLOW,
    WL_SUBJECT_BYTES,
};

/* A full comparison: each figure's median and p95, then one verdict for each other subject. */
enum {
    WL_VERDICTS_A_FIGURE = 2,
    WL_TIME_VERDICTS = (size_t)WL_FIGURE_COUNT * WL_VERDICTS_A_FIGURE,
    WL_VERDICTS = WL_TIME_VERDICTS + 3
};

/* The median and the p95, which alone have intervals. */
extern const enum wl_statistic wl_compared_statistics[WL_VERDICTS_A_FIGURE];

/* Where one of those stands among the WL_VERDICTS. */
size_t wl_verdict_index(enum wl_figure figure, enum wl_statistic statistic);

struct wl_verdict {
    enum wl_call call;
    enum wl_subject subject;
    enum wl_statistic statistic; /* of a figure, or of the bytes */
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

/* One of the WL_VERDICTS. Slow keys have no data if the two budgets differ. */
struct wl_verdict wl_verdict_at(const struct wl_summary *baseline,
                                const struct wl_summary *candidate, size_t index);

/* A comparison in brief. `lead` is about the median that is shown to have moved most, or else the
 * slow keys if they moved, or else the median rtt. `against` is about another of those that is
 * shown to have moved the other way; it has no data if they all agree. For keys in phrases, `lead`
 * is about the p95 of visible, and stands alone. */
struct wl_outlook {
    struct wl_verdict lead;
    struct wl_verdict against;
};

struct wl_outlook wl_outlook_of(const struct wl_summary *baseline,
                                const struct wl_summary *candidate);

static inline bool wl_verdict_is_shown(const struct wl_verdict *verdict)
{
    return verdict->call == WL_CALL_BETTER || verdict->call == WL_CALL_WORSE;
}

static inline bool wl_verdict_is_time(const struct wl_verdict *verdict)
{
    return verdict->subject == WL_SUBJECT_RTT || verdict->subject == WL_SUBJECT_VISIBLE ||
           verdict->subject == WL_SUBJECT_SETTLE;
}

static inline bool wl_verdict_has_interval(const struct wl_verdict *verdict)
{
    return verdict->call != WL_CALL_NO_DATA && verdict->call != WL_CALL_TOO_FEW;
}

struct wl_group;

/* Whether more of the candidate's keys than chance explains are slower than the baseline's slowest
 * by so many percent and `slack_ns`. It shows a new stall sooner than a p95's interval does. Unlike
 * a verdict, it goes over the samples. */
bool wl_tail_is_heavier(const struct wl_group *baseline, const struct wl_group *candidate,
                        enum wl_figure figure, double percent, int64_t slack_ns, double chance);

const char *wl_subject_name(enum wl_subject subject); /* "rtt", "lost", "slow" and so on */

/* "faster", "slower" ("fewer lost", "more slow", "more bytes"), "no difference shown", "too few
 * samples" or "no data". */
const char *wl_verdict_name(const struct wl_verdict *verdict);
