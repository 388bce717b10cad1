#include "wirelag/stats/bins.h"

#include <stdlib.h>
#include <string.h>

#include "digest.h"

static size_t clamped_bin(struct wl_bins bins, int64_t value_ns)
{
    size_t first = 0;
    for (size_t left = bins.count; left > 1; left -= left / 2)
        first += bins.edges_ns[first + left / 2] <= (double)value_ns ? left / 2 : 0;
    return first;
}

/* The extremes are known exactly, so no count strays into a bin beyond them. */
static uint64_t count_below(const struct wl_totals *totals, enum wl_figure figure, double edge_ns)
{
    const struct wl_moments *moments = &totals->tally.series[figure];
    if (edge_ns <= (double)moments->min)
        return 0;
    if (edge_ns > (double)moments->max)
        return moments->count;
    return wl_log_histogram_below(&totals->histograms[figure], edge_ns);
}

static void rebin(const struct wl_totals *totals, enum wl_figure figure, struct wl_bins bins,
                  bool clamp, uint64_t *counts)
{
    uint64_t below = clamp ? 0 : count_below(totals, figure, bins.edges_ns[0]);
    for (size_t i = 0; i < bins.count; i++) {
        const uint64_t up_to = clamp && i + 1 == bins.count
                                   ? totals->tally.series[figure].count
                                   : count_below(totals, figure, bins.edges_ns[i + 1]);
        counts[i] = up_to - below;
        below = up_to;
    }
}

static void count_each(const struct wl_group *group, size_t start, enum wl_figure figure,
                       struct wl_bins bins, bool clamp, uint64_t *counts)
{
    memset(counts, 0, bins.count * sizeof *counts);
    for (size_t i = start; i < wl_group_sample_count(group) && bins.count > 0; i++) {
        const int64_t value_ns = wl_group_value(group, i, (enum wl_series)figure);
        const bool inside =
            (double)value_ns >= bins.edges_ns[0] && (double)value_ns < bins.edges_ns[bins.count];
        if (value_ns != WL_NO_TIME && (clamp || inside))
            counts[clamped_bin(bins, value_ns)]++;
    }
}

void wl_group_histogram(const struct wl_group *group, size_t last, enum wl_figure figure,
                        struct wl_bins bins, bool clamp, uint64_t *counts)
{
    const size_t start = wl_window_start(group, last);
    const struct wl_digest *digest = start == 0 ? wl_digest_of(group) : NULL;
    if (digest != NULL && digest->totals.histograms != NULL && bins.count > 0)
        rebin(&digest->totals, figure, bins, clamp, counts);
    else
        count_each(group, start, figure, bins, clamp, counts);
}

void wl_group_exact_histogram(const struct wl_group *group, enum wl_figure figure,
                              struct wl_bins bins, uint64_t *counts)
{
    count_each(group, 0, figure, bins, true, counts);
}

static void add_to_grid(const struct wl_group *group, size_t start, struct wl_bins rtt,
                        struct wl_bins settle, uint64_t *counts)
{
    for (size_t i = start; i < wl_group_sample_count(group); i++) {
        const int64_t rtt_ns = wl_group_value(group, i, WL_SERIES_RTT);
        const int64_t settle_ns = wl_group_value(group, i, WL_SERIES_SETTLE);
        if (rtt_ns != WL_NO_TIME && settle_ns != WL_NO_TIME)
            counts[clamped_bin(settle, settle_ns) * rtt.count + clamped_bin(rtt, rtt_ns)]++;
    }
}

static bool same_edges(const void *kept, struct wl_bins bins)
{
    return memcmp(kept, (const void *)bins.edges_ns, (bins.count + 1) * sizeof *bins.edges_ns) == 0;
}

/* Makes the cache one for this group and these axes. False when out of memory. */
static bool aim_cache(struct wl_density_cache *cache, const struct wl_group *group,
                      struct wl_bins rtt, struct wl_bins settle)
{
    if (cache->samples <= wl_group_sample_count(group) && cache->rtt_bins == rtt.count &&
        cache->settle_bins == settle.count && same_edges(cache->edges_ns, rtt) &&
        same_edges(cache->edges_ns + rtt.count + 1, settle))
        return true;
    wl_density_cache_free(cache);
    cache->edges_ns = malloc((rtt.count + settle.count + 2) * sizeof *cache->edges_ns);
    cache->counts = calloc(rtt.count * settle.count, sizeof *cache->counts);
    if (cache->edges_ns == NULL || cache->counts == NULL)
        return false;
    memcpy(cache->edges_ns, rtt.edges_ns, (rtt.count + 1) * sizeof *cache->edges_ns);
    memcpy(cache->edges_ns + rtt.count + 1, settle.edges_ns,
           (settle.count + 1) * sizeof *cache->edges_ns);
    cache->rtt_bins = rtt.count;
    cache->settle_bins = settle.count;
    return true;
}

void wl_group_density(const struct wl_group *group, size_t last, struct wl_bins rtt,
                      struct wl_bins settle, uint64_t *counts)
{
    if (rtt.count == 0 || settle.count == 0)
        return;
    const size_t size = rtt.count * settle.count * sizeof *counts;
    memset(counts, 0, size);
    if (group == NULL)
        return;
    const size_t start = wl_window_start(group, last);
    const bool worth_keeping = start == 0 && wl_group_sample_count(group) > WL_EXACT_MAX;
    struct wl_digest *digest = worth_keeping ? wl_digest_of(group) : NULL;
    if (digest == NULL || !aim_cache(&digest->density, group, rtt, settle)) {
        add_to_grid(group, start, rtt, settle, counts);
        return;
    }
    struct wl_density_cache *cache = &digest->density;
    add_to_grid(group, cache->samples, rtt, settle, cache->counts);
    cache->samples = wl_group_sample_count(group);
    memcpy(counts, cache->counts, size);
}
