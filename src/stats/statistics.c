/* The statistics of one series of values, by name, and its percentiles. */
#include <assert.h>

#include "order.h"
#include "wirelag/stats/percentiles.h"

enum { MEDIAN, P95, P99, PERCENTILES };

const char *wl_statistic_name(enum wl_statistic statistic)
{
#define NAME_OF(id, name, member) name,
    static const char *const names[] = {WL_STATISTICS(NAME_OF)};
    return names[statistic];
}

const char *wl_statistic_short_name(enum wl_statistic statistic)
{
    return statistic == WL_STATISTIC_MEDIAN ? "p50" : wl_statistic_name(statistic);
}

double wl_stats_ns(const struct wl_stats *stats, enum wl_statistic statistic)
{
#define VALUE_OF(id, name, member) (double)stats->member,
    const double values_ns[] = {WL_STATISTICS(VALUE_OF)};
    return values_ns[statistic];
}

static void find_ranks(const struct wl_stats *stats, struct wl_ranks ranks[PERCENTILES])
{
    assert(stats->count > 0);
    ranks[MEDIAN] = wl_ranks_of(0.5, stats->count, stats->independent);
    ranks[P95] = wl_ranks_of(0.95, stats->count, stats->independent);
    ranks[P99] = wl_ranks_of(0.99, stats->count, 0); /* it has no interval */
}

static double between(double below, double above, double weight)
{
    return below + (above - below) * weight;
}

static struct wl_log_bin bin_at(const struct wl_log_histogram *histogram,
                                const struct wl_stats *stats, size_t rank)
{
    struct wl_log_bin bin = wl_log_histogram_find(histogram, rank);
    bin.low = wl_max_ns(bin.low, stats->min_ns);
    bin.high = wl_min_ns(bin.high, stats->max_ns);
    return bin;
}

static double estimate_at(const struct wl_log_histogram *histogram, const struct wl_stats *stats,
                          size_t rank)
{
    const struct wl_log_bin bin = bin_at(histogram, stats, rank);
    return between((double)bin.low, (double)bin.high,
                   ((double)(rank - bin.below) + 0.5) / (double)bin.count);
}

static struct wl_quantile near_quantile(const struct wl_log_histogram *histogram,
                                        const struct wl_stats *stats, const struct wl_ranks *ranks)
{
    return (struct wl_quantile){
        .ns = between(estimate_at(histogram, stats, ranks->below),
                      estimate_at(histogram, stats, ranks->above), ranks->weight),
        .bounded = ranks->bounded,
        .low_ns = (double)bin_at(histogram, stats, ranks->low).low,
        .high_ns = (double)bin_at(histogram, stats, ranks->high).high,
    };
}

void wl_estimate_percentiles(struct wl_stats *stats, const struct wl_log_histogram *histogram)
{
    struct wl_ranks ranks[PERCENTILES];
    find_ranks(stats, ranks);
    stats->median = near_quantile(histogram, stats, &ranks[MEDIAN]);
    stats->p95 = near_quantile(histogram, stats, &ranks[P95]);
    stats->p99_ns = near_quantile(histogram, stats, &ranks[P99]).ns;
}

static struct wl_quantile exact_quantile(const int64_t *values, const struct wl_ranks *ranks)
{
    return (struct wl_quantile){
        .ns = between((double)values[ranks->below], (double)values[ranks->above], ranks->weight),
        .bounded = ranks->bounded,
        .low_ns = (double)values[ranks->low],
        .high_ns = (double)values[ranks->high],
    };
}

void wl_select_percentiles(struct wl_stats *stats, int64_t *values, size_t count)
{
    assert(count == stats->count);
    struct wl_ranks ranks[PERCENTILES];
    find_ranks(stats, ranks);
    const size_t wanted[] = {ranks[MEDIAN].below, ranks[MEDIAN].above, ranks[MEDIAN].low,
                             ranks[MEDIAN].high,  ranks[P95].below,    ranks[P95].above,
                             ranks[P95].low,      ranks[P95].high,     ranks[P99].below,
                             ranks[P99].above};
    wl_select(values, count, wanted, WL_COUNT(wanted));
    stats->median = exact_quantile(values, &ranks[MEDIAN]);
    stats->p95 = exact_quantile(values, &ranks[P95]);
    stats->p99_ns = exact_quantile(values, &ranks[P99]).ns;
}
