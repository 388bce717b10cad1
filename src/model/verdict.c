/* Differences between two summaries. Each side has a distribution-free interval of its own, and the
 * two are combined by adding the squares of their arms (the method of variance estimates recovery).
 */
#include "wirelag/verdict.h"

#include <math.h>

#include "order.h"

#define Z_95 1.959964
#define MORE_SAMPLES_MAX 1e6

struct side {
    double value;
    double low;
    double high;
    uint64_t samples;
};

/* Up to two significant digits, which is all that such a forecast is good for. */
static uint64_t forecast(double samples)
{
    if (samples > MORE_SAMPLES_MAX)
        return 0;
    const double step = samples <= 100 ? 1 : pow(10, floor(log10(samples)) - 1);
    return (uint64_t)(ceil(fmax(samples, 1) / step) * step);
}

static struct wl_verdict combine(struct side baseline, struct side candidate)
{
    const double difference = candidate.value - baseline.value;
    const double down = hypot(candidate.value - candidate.low, baseline.high - baseline.value);
    const double up = hypot(candidate.high - candidate.value, baseline.value - baseline.low);
    struct wl_verdict verdict = {
        .call = WL_CALL_NOT_SHOWN,
        .baseline = baseline.value,
        .candidate = candidate.value,
        .difference = difference,
        .low = difference - down,
        .high = difference + up,
    };
    if (verdict.high < 0) {
        verdict.call = WL_CALL_BETTER;
    } else if (verdict.low > 0) {
        verdict.call = WL_CALL_WORSE;
    } else if (difference != 0) {
        /* The arm that reaches over zero shrinks with the square root of the count. */
        const double ratio = (difference > 0 ? down : up) / difference;
        const double samples = fmin((double)baseline.samples, (double)candidate.samples);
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
    if (before->count == 0 || after->count == 0)
        return (struct wl_verdict){.call = WL_CALL_NO_DATA};
    const bool median = statistic == WL_STATISTIC_MEDIAN;
    const struct wl_quantile *a = median ? &before->median : &before->p95;
    const struct wl_quantile *b = median ? &after->median : &after->p95;
    if (a->bounded && b->bounded)
        return combine((struct side){a->ns, a->low_ns, a->high_ns, before->count},
                       (struct side){b->ns, b->low_ns, b->high_ns, after->count});
    const double fraction = median ? 0.5 : 0.95;
    return (struct wl_verdict){
        .call = WL_CALL_TOO_FEW,
        .baseline = a->ns,
        .candidate = b->ns,
        .difference = b->ns - a->ns,
        .more_samples = forecast(fmax(shortfall(before, fraction), shortfall(after, fraction))),
    };
}

/* Wilson's score interval. Keys of one write are often lost together, so writes are the trials. */
static struct side share_of(const struct wl_summary *summary, enum wl_outcome outcome)
{
    const double share = (double)summary->counts.status[outcome] / (double)summary->counts.sent;
    const double trials = fmax(1, (double)summary->batches);
    const double pull = Z_95 * Z_95 / trials;
    const double centre = (share + pull / 2) / (1 + pull);
    const double arm = Z_95 * sqrt((share * (1 - share) + pull / 4) / trials) / (1 + pull);
    return (struct side){100 * share, 100 * (centre - arm), 100 * (centre + arm),
                         summary->counts.sent};
}

struct wl_verdict wl_verdict_share(const struct wl_summary *baseline,
                                   const struct wl_summary *candidate, enum wl_outcome outcome)
{
    struct wl_verdict verdict = {.call = WL_CALL_NO_DATA};
    if (baseline->counts.sent > 0 && candidate->counts.sent > 0)
        verdict = combine(share_of(baseline, outcome), share_of(candidate, outcome));
    verdict.is_loss = true;
    return verdict;
}

struct wl_verdict wl_verdict_loss(const struct wl_summary *baseline,
                                  const struct wl_summary *candidate)
{
    return wl_verdict_share(baseline, candidate, WL_OUTCOME_LOST);
}

const char *wl_statistic_name(enum wl_statistic statistic)
{
    return statistic == WL_STATISTIC_MEDIAN ? "median" : "p95";
}

const char *wl_verdict_name(const struct wl_verdict *verdict)
{
    switch (verdict->call) {
    case WL_CALL_TOO_FEW:
        return "too few samples";
    case WL_CALL_NOT_SHOWN:
        return "no difference shown";
    case WL_CALL_BETTER:
        return verdict->is_loss ? "fewer lost" : "faster";
    case WL_CALL_WORSE:
        return verdict->is_loss ? "more lost" : "slower";
    default:
        return "no data";
    }
}
