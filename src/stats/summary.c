/* A group's summary: percentiles from its samples, or from its histograms when it is large. */
#include <stdlib.h>

#include "digest.h"
#include "order.h"
#include "pacing.h"
#include "wirelag/stats/percentiles.h"
#include "wirelag/stats/phrases.h"

#define CHANCE_CORRELATION 0.15 /* 100 independent keys seldom show more */
#define BEAT_MARGIN 1.5 /* a beat lasts up to so much longer than neighbours' likeness suggests */

static size_t copy_series(const struct wl_group *group, size_t start, enum wl_series series,
                          int64_t *values)
{
    size_t count = 0;
    for (size_t i = start; i < wl_group_sample_count(group); i++) {
        values[count] = wl_group_value(group, i, series);
        count += values[count] != WL_NO_TIME;
    }
    return count;
}

/* Exact if there is `scratch`, which has room for the window, and otherwise from the histograms. */
static void add_percentiles(const struct wl_group *group, size_t start,
                            const struct wl_totals *totals, int64_t *scratch,
                            struct wl_summary *summary)
{
    struct wl_stats bytes = wl_moments_stats(&totals->tally.series[WL_SERIES_BYTES]);
    for (enum wl_series series = 0; series < WL_SERIES_COUNT; series++) {
        struct wl_stats *stats = series == WL_SERIES_BYTES ? &bytes : &summary->figures[series];
        if (stats->count == 0)
            continue;
        if (scratch == NULL) {
            wl_estimate_percentiles(stats, &totals->histograms[series]);
            continue;
        }
        wl_select_percentiles(stats, scratch, copy_series(group, start, series, scratch));
    }
    summary->bytes = bytes.median;
    summary->median_bytes = bytes.median.ns;
}

/* How many keys are worth one independent draw. Scheduled keys that beat against the frames, or
 * queue behind a stall, are correlated. That shows in how often one's time is on the same side of
 * the median as the last one's. */
static double autocorrelation_factor(const struct wl_group *group, size_t start,
                                     const struct wl_tally *tally)
{
    if (tally->scheduled == 0)
        return 1;
    /* Keys that overlap may have only a visible time. */
    const bool mostly_lacks_rtt =
        2 * tally->series[WL_SERIES_RTT].count < tally->series[WL_SERIES_VISIBLE].count;
    const enum wl_series series = mostly_lacks_rtt ? WL_SERIES_VISIBLE : WL_SERIES_RTT;
    int64_t times_ns[WL_LATTICE_MAX];
    size_t count = 0;
    for (size_t i = wl_group_sample_count(group); i-- > start && count < WL_LATTICE_MAX;) {
        times_ns[count] = wl_group_value(group, i, series);
        count += times_ns[count] != WL_NO_TIME;
    }
    const double median_ns = count > 0 ? wl_quantile_of(times_ns, count, 0.5) : 0;
    double correlation = 0;
    for (size_t i = 1; i < count; i++) {
        const double product =
            ((double)times_ns[i] - median_ns) * ((double)times_ns[i - 1] - median_ns);
        correlation += ((product > 0) - (product < 0)) / (double)count;
    }
    if (correlation <= CHANCE_CORRELATION)
        return 1;
    return BEAT_MARGIN * (1 + correlation) / (1 - correlation);
}

static bool fell_on_slow_sample(const struct wl_group *group, struct wl_stall_record stall,
                                struct wl_budget budget)
{
    if (!stall.on_sample)
        return false;
    const struct wl_record record = wl_group_sample(group, stall.samples_before - 1);
    return wl_budget_is_exceeded(budget, &record.sample);
}

static struct wl_stalls stalls_of(const struct wl_group *group, size_t start,
                                  struct wl_budget budget)
{
    struct wl_stalls stalls = {0};
    for (size_t i = wl_group_stall_count(group); i-- > 0;) {
        const struct wl_stall_record stall = wl_group_stall(group, i);
        if (start > 0 && stall.samples_before <= start)
            break;
        stalls.count++;
        stalls.longest_ns = wl_max_ns(stalls.longest_ns, stall.length_ns);
        stalls.besides_slow += !fell_on_slow_sample(group, stall, budget);
    }
    return stalls;
}

static struct wl_totals totals_of_window(const struct wl_group *group, size_t start,
                                         struct wl_budget budget)
{
    struct wl_totals totals = {.samples = wl_group_sample_count(group) - start};
    for (size_t i = start; i < wl_group_sample_count(group); i++) {
        const struct wl_record record = wl_group_sample(group, i);
        wl_tally_add(&totals.tally, &record, budget);
    }
    return totals;
}

static void summarise(const struct wl_group *group, const struct wl_digest *digest, size_t start,
                      bool exact, struct wl_summary *summary)
{
    const struct wl_recorded_settings *settings = wl_model_settings(wl_group_model(group));
    const enum wl_workload workload = wl_group_workload(group);
    struct wl_totals totals =
        start == 0 ? digest->totals : totals_of_window(group, start, settings->budget);
    struct wl_tally *tally = &totals.tally;
    if (start == 0)
        tally->counts.warmup = wl_group_warmup_count(group);
    wl_tally_summarise(tally, workload, autocorrelation_factor(group, start, tally), summary);
    summary->whole_group = start == 0 ? group : NULL;
    summary->budget_ns = settings->budget.ns;
    summary->stalls = stalls_of(group, start, settings->budget);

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
    const bool has_phrases = wl_workload_has_phrases(workload);
    if (has_phrases)
        wl_pick_letters(group, start, &picks);
    else
        wl_pick_keys(group, start, summary, &picks);
    summary->pacing = wl_pacing_of(group, start, &summary->counts, &picks);
    if (!has_phrases)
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

enum wl_figure wl_summary_last_figure(const struct wl_summary *summary)
{
    if (summary->figures[WL_FIGURE_SETTLE].count > 0)
        return WL_FIGURE_SETTLE;
    if (summary->figures[WL_FIGURE_VISIBLE].count > 0)
        return WL_FIGURE_VISIBLE;
    return WL_FIGURE_RTT;
}

uint64_t wl_summary_slow_count(const struct wl_summary *summary)
{
    return summary->counts.slow + summary->stalls.besides_slow;
}

bool wl_summary_knows_slow(const struct wl_summary *summary)
{
    if (wl_summary_slow_count(summary) > 0)
        return true;
    return summary->budget_ns != WL_NO_TIME && summary->counts.finished > 0;
}
