/* One workload's figures over a stretch of time. */
#include "period.h"

#include <math.h>
#include <string.h>

static void spread_add(struct wl_spread *spread, int64_t ns)
{
    spread->min_ns = spread->count == 0 ? ns : wl_min_ns(spread->min_ns, ns);
    spread->max_ns = spread->count == 0 ? ns : wl_max_ns(spread->max_ns, ns);
    spread->sum_ns += (double)ns;
    if (!wl_fine_add(&spread->histogram, ns))
        spread->incomplete = true;
    if (spread->count < WL_PERIOD_EXACT) {
        size_t at = spread->count;
        for (; at > 0 && spread->sorted_ns[at - 1] > ns; at--)
            spread->sorted_ns[at] = spread->sorted_ns[at - 1];
        spread->sorted_ns[at] = ns;
    }
    spread->count++;
}

void wl_period_add(struct wl_period *period, const struct wl_event *sample, int64_t budget_ns)
{
    wl_counts_add(&period->counts, &sample->sample, wl_event_fault(sample), budget_ns);
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        int64_t ns = wl_sample_figure_ns(&sample->sample, figure);
        if (ns != WL_NO_TIME)
            spread_add(&period->figures[figure], ns);
    }
}

void wl_period_clear(struct wl_period *period)
{
    for (size_t figure = 0; figure < WL_FIGURE_COUNT; figure++)
        wl_fine_free(&period->figures[figure].histogram);
    memset(period, 0, sizeof *period);
}

static double ranked_ns(const struct wl_spread *spread, uint64_t rank)
{
    if (spread->count <= WL_PERIOD_EXACT)
        return (double)spread->sorted_ns[rank];
    struct wl_fine_bin bin = wl_fine_find(&spread->histogram, rank);
    return ((double)wl_max_ns(bin.low, spread->min_ns) +
            (double)wl_min_ns(bin.high, spread->max_ns)) /
           2;
}

double wl_spread_percentile_ns(const struct wl_spread *spread, double fraction)
{
    double position = fraction * (double)(spread->count - 1);
    double below_ns = ranked_ns(spread, (uint64_t)position);
    double above_ns = ranked_ns(spread, (uint64_t)ceil(position));
    return below_ns + (above_ns - below_ns) * (position - floor(position));
}
