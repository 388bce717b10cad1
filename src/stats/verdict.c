/* Differences between two summaries. Each side has a distribution-free interval of its own, and the
 * two are combined by adding the squares of their half-widths (variance estimates recovery). */
#include "wirelag/stats/verdict.h"

#include <assert.h>
#include <math.h>

#include "order.h"
#include "paired.h"
#include "wirelag/stats/phrases.h"

#define WATCH_SCALE 20 /* samples; a watched interval is at its best at some ten times as many */
#define MORE_SAMPLES_MAX 1e6
/* The figures mostly move together. A later one leads only if it moved this many times as far. */
#define LEAD_RATIO 1.5
#define SLIGHT_SHARE 0.1 /* of the settle time: a change in slow keys outweighs a smaller move */

/* Up to two significant digits, which is all that such a forecast is good for. */
static uint64_t forecast(double samples)
{
    if (samples > MORE_SAMPLES_MAX)
        return 0;
    const double step = samples <= 100 ? 1 : pow(10, floor(log10(samples)) - 1);
    return (uint64_t)(ceil(fmax(samples, 1) / step) * step);
}

/* How much wider an interval must be to hold at every count at once: Robbins's normal mixture. */
static double watching_factor(double samples)
{
    const double ratio = 1 + samples / WATCH_SCALE;
    return sqrt((1 + WATCH_SCALE / samples) * log(ratio / (0.05 * 0.05))) / WL_Z_95;
}

/* `samples` are those of the smaller side. */
static struct wl_verdict combine(struct wl_quantile baseline, struct wl_quantile candidate,
                                 double samples, bool watched)
{
    const double difference = candidate.ns - baseline.ns;
    struct wl_verdict verdict = {WL_CALL_TOO_FEW, .baseline = baseline.ns,
                                 .candidate = candidate.ns, .difference = difference};
    if (!baseline.bounded || !candidate.bounded)
        return verdict;
    const double factor = watched ? watching_factor(samples) : 1;
    const double before = baseline.ns + baseline.shift_ns;
    const double after = candidate.ns + candidate.shift_ns;
    const double down = factor * hypot(after - candidate.low_ns, baseline.high_ns - before);
    const double up = factor * hypot(candidate.high_ns - after, before - baseline.low_ns);
    verdict.call = WL_CALL_NOT_SHOWN;
    verdict.low = fmin(after - before - down, difference);
    verdict.high = fmax(after - before + up, difference);
    if (verdict.high < 0) {
        verdict.call = WL_CALL_BETTER;
    } else if (verdict.low > 0) {
        verdict.call = WL_CALL_WORSE;
    } else if (difference != 0) {
        /* The half that reaches over zero shrinks with the square root of the count. */
        const double ratio = (difference > 0 ? down : up) / difference;
        verdict.more_samples = forecast(fmax(samples * (ratio * ratio - 1), samples / 10));
    }
    return verdict;
}

static double shortfall(const struct wl_stats *stats, double fraction)
{
    const double independent = fmax(1, (double)stats->independent);
    return ((double)wl_ranks_needed(fraction) - independent) * (double)stats->count / independent;
}

struct wl_verdict wl_verdict_latency(const struct wl_summary *baseline,
                                     const struct wl_summary *candidate, enum wl_figure figure,
                                     enum wl_statistic statistic)
{
    const struct wl_stats *before = &baseline->figures[figure];
    const struct wl_stats *after = &candidate->figures[figure];
    assert(statistic == WL_STATISTIC_MEDIAN || statistic == WL_STATISTIC_P95);
    const bool median = statistic == WL_STATISTIC_MEDIAN;
    const double fraction = median ? 0.5 : 0.95;
    struct wl_verdict verdict = {.call = WL_CALL_NO_DATA};
    const bool watched = baseline->watched || candidate->watched;
    struct wl_paired paired;
    if (figure == WL_FIGURE_VISIBLE &&
        wl_pair_keys(baseline->whole_group, candidate->whole_group, fraction, &paired)) {
        verdict = combine(paired.baseline, paired.candidate, (double)paired.pairs, watched);
        if (verdict.call == WL_CALL_TOO_FEW)
            verdict.more_samples = forecast((double)paired.lacking);
    } else if (before->count > 0 && after->count > 0) {
        verdict =
            combine(median ? before->median : before->p95, median ? after->median : after->p95,
                    fmin((double)before->count, (double)after->count), watched);
        if (verdict.call == WL_CALL_TOO_FEW)
            verdict.more_samples =
                forecast(fmax(shortfall(before, fraction), shortfall(after, fraction)));
    }
    verdict.subject = (enum wl_subject)figure;
    verdict.statistic = statistic;
    return verdict;
}

/* Wilson's score interval. Keys are often correlated, so there may be fewer draws than keys. */
static struct wl_quantile percent_of(const struct wl_summary *summary, uint64_t count,
                                     uint64_t draws)
{
    const double share = (double)count / (double)summary->counts.sent;
    const double trials = fmax(1, (double)draws);
    const double pull = WL_Z_95 * WL_Z_95 / trials;
    const double centre = (share + pull / 2) / (1 + pull);
    const double half_width =
        WL_Z_95 * sqrt((share * (1 - share) + pull / 4) / trials) / (1 + pull);
    return (struct wl_quantile){100 * share, true, 100 * (centre - half_width),
                                100 * (centre + half_width), 0};
}

/* A subject that is no time, with its interval. False if the summary lacks it. */
static bool measure(const struct wl_summary *summary, enum wl_subject subject,
                    enum wl_outcome outcome, struct wl_quantile *value)
{
    const struct wl_counts *counts = &summary->counts;
    /* What the host did to a key is not the build's doing. */
    const uint64_t excused = outcome == WL_OUTCOME_UNKNOWN ? counts->host_delayed : 0;
    if (subject == WL_SUBJECT_LOST && counts->sent > 0)
        *value = percent_of(summary, counts->status[outcome] - excused, summary->batches);
    else if (subject == WL_SUBJECT_SLOW && counts->sent > 0 && wl_summary_knows_slow(summary))
        *value = percent_of(summary, counts->slow,
                            summary->figures[wl_summary_last_figure(summary)].independent);
    else if (subject == WL_SUBJECT_BYTES && summary->has_median_bytes)
        *value = summary->bytes;
    else
        return false;
    return true;
}

static struct wl_verdict of_counts(const struct wl_summary *baseline,
                                   const struct wl_summary *candidate, enum wl_subject subject,
                                   enum wl_outcome outcome)
{
    struct wl_verdict verdict = {.call = WL_CALL_NO_DATA};
    struct wl_quantile before, after;
    if ((subject != WL_SUBJECT_SLOW || baseline->budget_ns == candidate->budget_ns) &&
        measure(baseline, subject, outcome, &before) &&
        measure(candidate, subject, outcome, &after))
        verdict = combine(before, after,
                          fmin((double)baseline->counts.sent, (double)candidate->counts.sent),
                          baseline->watched || candidate->watched);
    verdict.subject = subject;
    verdict.statistic = WL_STATISTIC_MEDIAN;
    return verdict;
}

struct wl_verdict wl_verdict_share(const struct wl_summary *baseline,
                                   const struct wl_summary *candidate, enum wl_outcome outcome)
{
    return of_counts(baseline, candidate, WL_SUBJECT_LOST, outcome);
}

struct wl_verdict wl_verdict_loss(const struct wl_summary *baseline,
                                  const struct wl_summary *candidate)
{
    return wl_verdict_share(baseline, candidate, WL_OUTCOME_LOST);
}

const enum wl_statistic wl_compared_statistics[] = {WL_STATISTIC_MEDIAN, WL_STATISTIC_P95};

size_t wl_verdict_index(enum wl_figure figure, enum wl_statistic statistic)
{
    return (size_t)figure * WL_VERDICTS_A_FIGURE + (statistic == WL_STATISTIC_P95);
}

struct wl_verdict wl_verdict_at(const struct wl_summary *baseline,
                                const struct wl_summary *candidate, size_t index)
{
    static const enum wl_subject others[WL_VERDICTS - WL_TIME_VERDICTS] = {
        WL_SUBJECT_LOST, WL_SUBJECT_SLOW, WL_SUBJECT_BYTES};
    assert(index < WL_VERDICTS);
    if (index >= WL_TIME_VERDICTS)
        return of_counts(baseline, candidate, others[index - WL_TIME_VERDICTS], WL_OUTCOME_LOST);
    return wl_verdict_latency(baseline, candidate, (enum wl_figure)(index / WL_VERDICTS_A_FIGURE),
                              wl_compared_statistics[index % WL_VERDICTS_A_FIGURE]);
}

struct wl_outlook wl_outlook_of(const struct wl_summary *baseline,
                                const struct wl_summary *candidate)
{
    if (baseline->whole_group != NULL &&
        wl_workload_has_phrases(wl_group_workload(baseline->whole_group)))
        return (struct wl_outlook){
            .lead = wl_verdict_latency(baseline, candidate, WL_FIGURE_VISIBLE, WL_STATISTIC_P95),
            .against.call = WL_CALL_NO_DATA};
    struct wl_verdict all[WL_FIGURE_COUNT + 1];
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++)
        all[figure] = wl_verdict_latency(baseline, candidate, figure, WL_STATISTIC_MEDIAN);
    all[WL_FIGURE_COUNT] = of_counts(baseline, candidate, WL_SUBJECT_SLOW, WL_OUTCOME_LOST);

    struct wl_outlook outlook = {.lead = all[WL_FIGURE_RTT], .against.call = WL_CALL_NO_DATA};
    const double slight_ns = SLIGHT_SHARE * baseline->figures[WL_FIGURE_SETTLE].median.ns;
    for (size_t i = 1; i < WL_COUNT(all); i++) {
        const double lead_ns = fabs(outlook.lead.difference);
        const bool outweighs = wl_verdict_is_time(&all[i])
                                   ? fabs(all[i].difference) > LEAD_RATIO * lead_ns
                                   : lead_ns < slight_ns;
        if (wl_verdict_is_shown(&all[i]) && (outweighs || !wl_verdict_is_shown(&outlook.lead)))
            outlook.lead = all[i];
    }
    for (size_t i = WL_COUNT(all); i-- > 0;)
        if (wl_verdict_is_shown(&all[i]) && all[i].call != outlook.lead.call)
            outlook.against = all[i];
    return outlook;
}

static const struct {
    const char *name;
    const char *better;
    const char *worse;
} subjects[] = {
    [WL_SUBJECT_RTT] = {"rtt", "faster", "slower"},
    [WL_SUBJECT_VISIBLE] = {"visible", "faster", "slower"},
    [WL_SUBJECT_SETTLE] = {"settle", "faster", "slower"},
    [WL_SUBJECT_LOST] = {"lost", "fewer lost", "more lost"},
    [WL_SUBJECT_SLOW] = {"slow", "fewer slow", "more slow"},
    [WL_SUBJECT_BYTES] = {"bytes", "fewer bytes", "more bytes"},
};

const char *wl_subject_name(enum wl_subject subject)
{
    return subjects[subject].name;
}

const char *wl_verdict_name(const struct wl_verdict *verdict)
{
    const char *const names[] = {
        [WL_CALL_NO_DATA] = "no data",
        [WL_CALL_TOO_FEW] = "too few samples",
        [WL_CALL_NOT_SHOWN] = "no difference shown",
        [WL_CALL_BETTER] = subjects[verdict->subject].better,
        [WL_CALL_WORSE] = subjects[verdict->subject].worse,
    };
    return names[verdict->call];
}
