/* One workload's figures over a stretch of time. */
#include "window.h"

#include <math.h>

#define STEPS (1 << WL_WINDOW_STEP_BITS)

/* Each doubling of time is cut into STEPS equal buckets. */
static size_t bucket_of(int64_t ns)
{
    if (ns < STEPS)
        return ns > 0 ? (size_t)ns : 0;
    size_t shift = 0;
    while (ns >> shift >= 2 * STEPS)
        shift++;
    size_t bucket = shift * STEPS + (size_t)(ns >> shift);
    return bucket < WL_WINDOW_BUCKETS ? bucket : WL_WINDOW_BUCKETS - 1;
}

static double middle_ns(size_t bucket)
{
    if (bucket < 2 * STEPS)
        return (double)bucket;
    return ldexp((double)(STEPS + bucket % STEPS) + 0.5, (int)(bucket / STEPS) - 1);
}

static void spread_add(struct wl_spread *spread, int64_t ns)
{
    spread->min_ns = spread->count == 0 ? ns : wl_min_ns(spread->min_ns, ns);
    spread->max_ns = spread->count == 0 ? ns : wl_max_ns(spread->max_ns, ns);
    spread->sum_ns += (double)ns;
    spread->buckets[bucket_of(ns)]++;
    if (spread->count < WL_WINDOW_EXACT) {
        size_t at = spread->count;
        for (; at > 0 && spread->sorted_ns[at - 1] > ns; at--)
            spread->sorted_ns[at] = spread->sorted_ns[at - 1];
        spread->sorted_ns[at] = ns;
    }
    spread->count++;
}

void wl_window_add(struct wl_window *window, const struct wl_event *sample, int64_t budget_ns)
{
    wl_counts_add(&window->counts, &sample->sample, wl_event_fault(sample), budget_ns);
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        int64_t ns = wl_sample_figure_ns(&sample->sample, figure);
        if (ns != WL_NO_TIME)
            spread_add(&window->figures[figure], ns);
    }
}

static double ranked_ns(const struct wl_spread *spread, uint64_t rank)
{
    if (spread->count <= WL_WINDOW_EXACT)
        return (double)spread->sorted_ns[rank];
    size_t bucket = 0;
    for (; bucket + 1 < WL_WINDOW_BUCKETS && rank >= spread->buckets[bucket]; bucket++)
        rank -= spread->buckets[bucket];
    return fmin(fmax(middle_ns(bucket), (double)spread->min_ns), (double)spread->max_ns);
}

double wl_spread_percentile_ns(const struct wl_spread *spread, double fraction)
{
    double position = fraction * (double)(spread->count - 1);
    double below_ns = ranked_ns(spread, (uint64_t)position);
    double above_ns = ranked_ns(spread, (uint64_t)ceil(position));
    return below_ns + (above_ns - below_ns) * (position - floor(position));
}
