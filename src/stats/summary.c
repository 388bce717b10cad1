/* A group's summary: percentiles from its samples, or from its histograms when it is large. */
#include <math.h>
#include <stdlib.h>

#include "digest.h"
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
    for (size_t i = start; i < wl_group_sample_count(group); i++) {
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
                            const struct wl_totals *totals, int64_t *scratch,
                            struct wl_summary *summary)
{
    for (enum wl_series series = 0; series < WL_SERIES_COUNT; series++) {
        const struct wl_moments *moments = &totals->tally.series[series];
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
                           : near_quantile(&totals->histograms[series], moments, &ranks[i]);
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
    for (size_t i = wl_group_sample_count(group); i-- > start && count < WL_LATTICE_MAX;) {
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

static struct wl_totals totals_of_window(const struct wl_group *group, size_t start,
                                         int64_t budget_ns)
{
    struct wl_totals totals = {.samples = wl_group_sample_count(group) - start};
    for (size_t i = start; i < wl_group_sample_count(group); i++) {
        const struct wl_record record = wl_group_sample(group, i);
        wl_tally_add(&totals.tally, &record, budget_ns);
    }
    return totals;
}

static void summarise(const struct wl_group *group, const struct wl_digest *digest, size_t start,
                      bool exact, struct wl_summary *summary)
{
    const struct wl_recorded_settings *settings = wl_model_settings(wl_group_model(group));
    const enum wl_workload workload = wl_group_workload(group);
    struct wl_totals totals =
        start == 0 ? digest->totals : totals_of_window(group, start, settings->budget_ns);
    struct wl_tally *tally = &totals.tally;
    if (start == 0)
        tally->counts.warmup = wl_group_warmup_count(group);
    if (settings->unpaced)
        tally->byte_ns = tally->counts.wire_busy_ns = tally->counts.wire_span_ns = 0;
    wl_tally_summarise(tally, workload, tally->scheduled > 0 ? keys_a_draw(group, start) : 1,
                       summary);
    summary->budget_ns = settings->budget_ns;

    int64_t *scratch = NULL;
    if (exact || totals.histograms == NULL)
        scratch = malloc((totals.samples + 1) * sizeof *scratch);
    if (scratch == NULL && totals.histograms == NULL) {
        *summary = (struct wl_summary){.counts = tally->counts, .budget_ns = WL_NO_TIME};
        return;
    }
    add_percentiles(group, start, &totals, scratch, summary);
    summary->exact = scratch != NULL;
    free(scratch);
    struct wl_picks picks;
    wl_pick_keys(group, start, summary, &picks);
    summary->pacing = wl_pacing_of(group, start, &picks);
    wl_narrow_by_phase(&picks, summary);
    summary->split = wl_split_of(tally, workload, settings->baud_is_emulated, summary);
}

static const struct wl_summary *cached_summary(const struct wl_group *group, size_t start,
                                               bool exact)
{
    static const struct wl_summary empty = {.exact = true, .budget_ns = WL_NO_TIME};
    static const struct wl_summary out_of_memory = {.budget_ns = WL_NO_TIME};
    struct wl_digest *digest = wl_digest_of(group);
    if (digest == NULL)
        return group == NULL ? &empty : &out_of_memory;
    struct wl_summary_cache *cache = start == 0 ? &digest->whole : &digest->window;
    const uint64_t revision = wl_group_revision(group);
    const bool current = cache->filled && cache->revision == revision && cache->start == start;
    if (!current || (exact && !cache->summary.exact)) {
        summarise(group, digest, start, exact, &cache->summary);
        cache->filled = true;
        cache->revision = revision;
        cache->start = start;
    }
    return &cache->summary;
}

const struct wl_summary *wl_group_summary(const struct wl_group *group, size_t last)
{
    return cached_summary(group, wl_window_start(group, last), false);
}

enum wl_status wl_model_refine(const struct wl_model *model, struct wl_error *err)
{
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));)
        if (!cached_summary(group, 0, true)->exact)
            return wl_fail(err, WL_ERR_FILE, "out of memory for the percentiles of %zu samples",
                           wl_group_sample_count(group));
    return WL_OK;
}

bool wl_summary_knows_slow(const struct wl_summary *summary)
{
    return summary->budget_ns != WL_NO_TIME && summary->figures[WL_FIGURE_SETTLE].count > 0;
}
