/* A group's summary: percentiles from its samples, or from its histograms when it is large. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "order.h"
#include "pacing.h"

#define CHANCE_CORRELATION 0.15 /* 100 independent keys seldom show more */

enum { MEDIAN, P95, P99, QUANTILE_COUNT };

static const double fractions[QUANTILE_COUNT] = {0.5, 0.95, 0.99};

/* Leaves the values at those ranks in `scratch`, which has room for the window. */
static void select_from(const struct wl_group *group, size_t start, enum wl_series series,
                        const struct wl_ranks ranks[QUANTILE_COUNT], int64_t *scratch)
{
    size_t count = 0;
    for (size_t i = start; i < group->members.count; i++) {
        scratch[count] = wl_group_value(group, i, series);
        count += scratch[count] != WL_NO_TIME;
    }
    const size_t wanted[] = {ranks[MEDIAN].below, ranks[MEDIAN].above, ranks[MEDIAN].low,
                             ranks[MEDIAN].high,  ranks[P95].below,    ranks[P95].above,
                             ranks[P95].low,      ranks[P95].high,     ranks[P99].below,
                             ranks[P99].above};
    wl_select(scratch, count, wanted, WL_COUNT(wanted));
}

static double between(double below, double above, double weight)
{
    return below + (above - below) * weight;
}

struct wl_quantile wl_exact_quantile(const int64_t *values, const struct wl_ranks *ranks)
{
    return (struct wl_quantile){
        .ns = between((double)values[ranks->below], (double)values[ranks->above], ranks->weight),
        .bounded = ranks->bounded,
        .low_ns = (double)values[ranks->low],
        .high_ns = (double)values[ranks->high],
    };
}

static struct wl_log_bin bin_at(const struct wl_log_histogram *histogram,
                                const struct wl_moments *moments, size_t rank)
{
    struct wl_log_bin bin = wl_log_histogram_find(histogram, rank);
    bin.low = wl_max_ns(bin.low, moments->min);
    bin.high = wl_min_ns(bin.high, moments->max);
    return bin;
}

static double estimate_at(const struct wl_log_histogram *histogram,
                          const struct wl_moments *moments, size_t rank)
{
    const struct wl_log_bin bin = bin_at(histogram, moments, rank);
    return between((double)bin.low, (double)bin.high,
                   ((double)(rank - bin.below) + 0.5) / (double)bin.count);
}

/* The interval takes in the whole of its end bins, so that it encloses the exact one. */
static struct wl_quantile near_quantile(const struct wl_log_histogram *histogram,
                                        const struct wl_moments *moments,
                                        const struct wl_ranks *ranks)
{
    return (struct wl_quantile){
        .ns = between(estimate_at(histogram, moments, ranks->below),
                      estimate_at(histogram, moments, ranks->above), ranks->weight),
        .bounded = ranks->bounded,
        .low_ns = (double)bin_at(histogram, moments, ranks->low).low,
        .high_ns = (double)bin_at(histogram, moments, ranks->high).high,
    };
}

/* Exact if there is `scratch`, and otherwise from the histograms. */
static void add_percentiles(const struct wl_group *group, size_t start,
                            const struct wl_tally *tally, int64_t *scratch,
                            struct wl_summary *summary)
{
    for (enum wl_series series = 0; series < WL_SERIES_COUNT; series++) {
        const struct wl_moments *moments = &tally->series[series];
        if (moments->count == 0)
            continue;
        struct wl_stats *stats = series == WL_SERIES_BYTES ? NULL : &summary->figures[series];
        const uint64_t independent = stats != NULL ? stats->independent : moments->count;
        struct wl_ranks ranks[QUANTILE_COUNT];
        for (size_t i = 0; i < QUANTILE_COUNT; i++)
            ranks[i] = wl_ranks_of(fractions[i], moments->count, i != P99 ? independent : 0);
        if (scratch != NULL)
            select_from(group, start, series, ranks, scratch);
        struct wl_quantile found[QUANTILE_COUNT];
        for (size_t i = 0; i < QUANTILE_COUNT; i++)
            found[i] = scratch != NULL
                           ? wl_exact_quantile(scratch, &ranks[i])
                           : near_quantile(&group->histograms[series], moments, &ranks[i]);
        if (stats == NULL) {
            summary->bytes = found[MEDIAN];
            summary->median_bytes = found[MEDIAN].ns;
            continue;
        }
        stats->median = found[MEDIAN];
        stats->p95 = found[P95];
        stats->p99_ns = found[P99].ns;
    }
}

/* Scheduled keys that beat against the frames, or queue behind a stall, share their luck. It shows
 * in how often one's RTT is on the same side of the median as the last one's. */
static double keys_a_draw(const struct wl_group *group, size_t start)
{
    int64_t rtts_ns[WL_LATTICE_MAX];
    size_t count = 0;
    for (size_t i = group->members.count; i-- > start && count < WL_LATTICE_MAX;) {
        rtts_ns[count] = wl_group_value(group, i, WL_SERIES_RTT);
        count += rtts_ns[count] != WL_NO_TIME;
    }
    const double median_ns = count > 0 ? wl_quantile_of(rtts_ns, count, 0.5) : 0;
    double correlation = 0;
    for (size_t i = 1; i < count; i++) {
        const double product =
            ((double)rtts_ns[i] - median_ns) * ((double)rtts_ns[i - 1] - median_ns);
        correlation += ((product > 0) - (product < 0)) / (double)count;
    }
    /* A beat lasts longer than the likeness of neighbours suggests, by up to a half. */
    return correlation > CHANCE_CORRELATION ? 1.5 * (1 + correlation) / (1 - correlation) : 1;
}

static void summarise(const struct wl_group *group, size_t start, bool exact,
                      struct wl_summary *summary)
{
    struct wl_tally tally = start == 0 ? group->tally : (struct wl_tally){0};
    for (size_t i = start; start > 0 && i < group->members.count; i++) {
        const struct wl_record record = wl_group_member(group, i);
        wl_tally_add(&tally, &record, group->shared->budget_ns);
    }
    if (group->shared->unpaced)
        tally.byte_ns = tally.counts.wire_busy_ns = tally.counts.wire_span_ns = 0;
    wl_tally_summarise(&tally, group->workload, tally.scheduled > 0 ? keys_a_draw(group, start) : 1,
                       summary);
    summary->budget_ns = group->shared->budget_ns;

    const bool has_histograms = start == 0 && group->histograms != NULL;
    int64_t *scratch = NULL;
    if (exact || !has_histograms)
        scratch = malloc((group->members.count - start + 1) * sizeof *scratch);
    if (scratch == NULL && !has_histograms) {
        *summary = (struct wl_summary){.counts = tally.counts, .budget_ns = WL_NO_TIME};
        return;
    }
    add_percentiles(group, start, &tally, scratch, summary);
    summary->exact = scratch != NULL;
    free(scratch);
    struct wl_picks picks;
    wl_pick_keys(group, start, summary, &picks);
    summary->pacing = wl_pacing_of(group, start, &picks);
    wl_narrow_by_phase(&picks, summary);
    summary->split = wl_split_of(&tally, group->workload, group->shared->paces_itself, summary);
}

const struct wl_summary *wl_group_summary(const struct wl_group *group, size_t last)
{
    static const struct wl_summary empty = {.exact = true, .budget_ns = WL_NO_TIME};
    if (group == NULL)
        return &empty;
    const size_t start = wl_group_window_start(group, last);
    struct wl_summary_cache *cache = &group->caches[start > 0];
    if (!cache->fresh || (start > 0 && cache->last != last)) {
        summarise(group, start, false, &cache->summary);
        cache->fresh = true;
        cache->last = last;
    }
    return &cache->summary;
}

bool wl_group_refine(const struct wl_group *group)
{
    struct wl_summary_cache *cache = &group->caches[0];
    if (!cache->fresh || !cache->summary.exact)
        summarise(group, 0, true, &cache->summary);
    cache->fresh = true;
    return cache->summary.exact;
}

struct wl_unit wl_unit_for(double ns)
{
    if (fabs(ns) < 999.5 * WL_US)
        return (struct wl_unit){"us", WL_US};
    return fabs(ns) < 999.5 * WL_MS ? (struct wl_unit){"ms", WL_MS} : (struct wl_unit){"s", WL_S};
}

struct wl_phrase wl_time_phrase(double ns)
{
    const struct wl_unit unit = wl_unit_for(ns);
    const double value = ns / unit.ns;
    const int decimals = ns == 0 || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    return wl_phrase("%.*f %s", decimals, value, unit.name);
}

bool wl_summary_knows_slow(const struct wl_summary *summary)
{
    return summary->budget_ns != WL_NO_TIME && summary->figures[WL_FIGURE_SETTLE].count > 0;
}

/* To two digits, as in "1,500". */
static struct wl_phrase round_count(double value)
{
    const double step = pow(10, fmax(0, floor(log10(value)) - 1));
    const uint64_t count = (uint64_t)(round(value / step) * step);
    return count < 1000 ? wl_phrase("%" PRIu64, count)
                        : wl_phrase("%" PRIu64 ",%03" PRIu64, count / 1000, count % 1000);
}

const char *wl_slow_text(const struct wl_summary *summary, char out[WL_SENTENCE_SIZE])
{
    const struct wl_counts *counts = &summary->counts;
    const struct wl_slow_keys *slow = &summary->slow;
    out[0] = '\0';
    if (counts->slow == 0)
        return out;
    const struct wl_unit unit = wl_unit_for((double)summary->budget_ns);
    wl_text_append(out, WL_SENTENCE_SIZE, "%" PRIu64 " of %s took over %.10g %s to settle",
                   counts->slow, wl_count_words(counts->sent, "key").text,
                   (double)summary->budget_ns / unit.ns, unit.name);
    if (slow->responses > 0)
        wl_text_append(out, WL_SENTENCE_SIZE, ", with about %s byte%s%s",
                       round_count((double)slow->bytes / (double)slow->responses).text,
                       wl_plural(slow->bytes / slow->responses),
                       slow->responses < counts->slow ? " a response"
                       : counts->slow > 1             ? " each"
                                                      : "");
    return out;
}
