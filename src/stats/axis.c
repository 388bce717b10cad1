#include "wirelag/stats/axis.h"

#include "wirelag/base/round.h"

#define LOG_FLOOR_NS 1e3
#define LINEAR_SPREAD_MAX 8.0 /* the maximum over the lowest median, beyond which peaks crowd */

void wl_extent_add(struct wl_extent *extent, const struct wl_stats *stats)
{
    if (stats->count == 0)
        return;
    extent->min_ns = fmin(extent->min_ns, (double)stats->min_ns);
    extent->max_ns = fmax(extent->max_ns, (double)stats->max_ns);
    extent->lowest_median_ns = fmin(extent->lowest_median_ns, stats->median.ns);
}

/* Just past the maximum, which then falls inside the last bin. */
static double top_of(struct wl_extent extent)
{
    return fmax(extent.max_ns, LOG_FLOOR_NS) * 1.001;
}

bool wl_extent_is_crowded(struct wl_extent extent)
{
    return top_of(extent) > LINEAR_SPREAD_MAX * fmax(extent.lowest_median_ns, LOG_FLOOR_NS);
}

struct wl_axis wl_axis_fit(struct wl_extent extent, enum wl_scale scale)
{
    const bool logarithmic =
        scale == WL_SCALE_AUTO ? wl_extent_is_crowded(extent) : scale == WL_SCALE_LOG;
    if (!logarithmic)
        return (struct wl_axis){false, 0, wl_round_up(top_of(extent))};
    const double low_ns = 1 / wl_round_step(1 / fmax(extent.min_ns, LOG_FLOOR_NS));
    return (struct wl_axis){true, low_ns, wl_round_step(fmax(top_of(extent), 2 * low_ns))};
}

double wl_axis_place(struct wl_axis axis, double ns)
{
    if (!axis.log)
        return (ns - axis.low_ns) / (axis.high_ns - axis.low_ns);
    return log(fmax(ns, 1) / axis.low_ns) / log(axis.high_ns / axis.low_ns);
}

double wl_axis_time_ns(struct wl_axis axis, double place)
{
    if (!axis.log)
        return axis.low_ns + place * (axis.high_ns - axis.low_ns);
    return axis.low_ns * pow(axis.high_ns / axis.low_ns, place);
}

static size_t even_ticks(struct wl_axis axis, int width, double *ticks_ns)
{
    const double most = fmin(fmax(width / 8.0, 1), 12);
    const double step_ns = wl_round_step((axis.high_ns - axis.low_ns) / most);
    const double first = ceil(axis.low_ns / step_ns - 1e-9);
    size_t count = 0;
    for (; count < WL_TICKS_MAX && (first + (double)count) * step_ns <= axis.high_ns * (1 + 1e-9);
         count++)
        ticks_ns[count] = fabs(first + (double)count) * step_ns;
    return count;
}

static size_t log_ticks(struct wl_axis axis, int width, double *ticks_ns)
{
    static const double patterns[][3] = {{1, 2, 5}, {1, 3, 0}, {1, 0, 0}};
    const double decades = log10(axis.high_ns / axis.low_ns);
    if (decades < 0.9)
        return even_ticks(axis, width * 3 / 4, ticks_ns);
    const double per_decade = width / decades;
    const double *pattern = patterns[per_decade >= 22 ? 0 : per_decade >= 13 ? 1 : 2];
    size_t count = 0;
    for (int power = (int)floor(log10(axis.low_ns)); pow(10, power) <= axis.high_ns * 1.001;
         power++) {
        for (size_t i = 0; i < 3 && count < WL_TICKS_MAX; i++) {
            const double ns = pattern[i] * pow(10, power);
            if (ns >= axis.low_ns * 0.999 && ns <= axis.high_ns * 1.001)
                ticks_ns[count++] = ns;
        }
    }
    return count;
}

size_t wl_axis_ticks(struct wl_axis axis, int width, double ticks_ns[WL_TICKS_MAX])
{
    return axis.log ? log_ticks(axis, width, ticks_ns) : even_ticks(axis, width, ticks_ns);
}
