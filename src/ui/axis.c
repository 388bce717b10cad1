/* Ranges end on round numbers, so that the axis stays still while samples arrive. */
#include "axis.h"

#include <math.h>
#include <stdio.h>

#include "wirelag/clock.h"
#include "wirelag/round.h"

#define LOG_FLOOR_NS 1e3
#define LINEAR_SPREAD_MAX 8.0 /* the maximum over the lowest median, beyond which peaks crowd */
#define TICKS_MAX 64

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

static double half_range(const struct wl_framing *framing)
{
    return ldexp(0.5, -framing->zoom);
}

struct wl_axis wl_axis_choose(struct wl_extent extent, const struct wl_framing *framing)
{
    if (framing->zoom > 0) {
        const struct wl_axis whole = {framing->log, framing->low_ns, framing->high_ns};
        const double half = half_range(framing);
        const double centre = fmin(fmax(framing->centre, half), 1 - half);
        return (struct wl_axis){whole.log, wl_axis_time_ns(whole, centre - half),
                                wl_axis_time_ns(whole, centre + half)};
    }
    const double top_ns = fmax(extent.max_ns, LOG_FLOOR_NS) * 1.001;
    const bool crowded = top_ns > LINEAR_SPREAD_MAX * fmax(extent.lowest_median_ns, LOG_FLOOR_NS);
    if (framing->scale == WL_SCALE_LINEAR || (framing->scale == WL_SCALE_AUTO && !crowded))
        return (struct wl_axis){false, 0, wl_round_up(top_ns)};
    const double low_ns = 1 / wl_round_step(1 / fmax(extent.min_ns, LOG_FLOOR_NS));
    return (struct wl_axis){true, low_ns, wl_round_step(fmax(top_ns, 2 * low_ns))};
}

void wl_framing_zoom(struct wl_framing *framing, int step, struct wl_axis whole, double focus_ns)
{
    if (framing->zoom == 0) {
        framing->log = whole.log;
        framing->low_ns = whole.low_ns;
        framing->high_ns = whole.high_ns;
        framing->centre = wl_axis_place(whole, focus_ns);
    }
    framing->zoom = wl_clamp(framing->zoom + step, 0, WL_ZOOM_MAX);
}

void wl_framing_pan(struct wl_framing *framing, int step)
{
    const double half = half_range(framing);
    const double centre = fmin(fmax(framing->centre, half), 1 - half) + step * half / 2;
    framing->centre = fmin(fmax(centre, half), 1 - half);
}

static size_t even_ticks(struct wl_axis axis, int width, double *ticks_ns)
{
    const double most = fmin(fmax(width / 8.0, 1), 12);
    const double step_ns = wl_round_step((axis.high_ns - axis.low_ns) / most);
    const double first = ceil(axis.low_ns / step_ns - 1e-9);
    size_t count = 0;
    for (; count < TICKS_MAX && (first + (double)count) * step_ns <= axis.high_ns * (1 + 1e-9);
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
        for (size_t i = 0; i < 3 && count < TICKS_MAX; i++) {
            const double ns = pattern[i] * pow(10, power);
            if (ns >= axis.low_ns * 0.999 && ns <= axis.high_ns * 1.001)
                ticks_ns[count++] = ns;
        }
    }
    return count;
}

static void tick_label(double ns, char *out, size_t size)
{
    if (ns <= 0)
        snprintf(out, size, "0");
    else if (ns < 0.9999 * (double)WL_MS)
        snprintf(out, size, "%gµs", ns / (double)WL_US);
    else if (ns < 0.9999 * (double)WL_S)
        snprintf(out, size, "%gms", ns / (double)WL_MS);
    else
        snprintf(out, size, "%gs", ns / (double)WL_S);
}

void wl_draw_axis(struct wl_axis axis, struct wl_area area, int indent)
{
    const int width = area.width - indent;
    if (width <= 0)
        return;
    wl_fill(wl_area_part(area, indent, 0, width, 1), WL_ROLE_BORDER, U'─');
    wl_put(area, indent - 1, 0, WL_ROLE_BORDER, U'└');
    double ticks_ns[TICKS_MAX];
    const size_t count = (axis.log ? log_ticks : even_ticks)(axis, width, ticks_ns);
    int free_from = 0;
    for (size_t i = 0; i < count; i++) {
        char label[32];
        tick_label(ticks_ns[i], label, sizeof label);
        const int len = wl_text_width(area, label);
        const int place = (int)(wl_axis_place(axis, ticks_ns[i]) * width + 1e-6);
        const int x = indent + wl_clamp(place, 0, width - 1);
        struct wl_pen pen = {area, wl_min(x - (len - 1) / 2, area.width - len), 1};
        if (pen.x < free_from)
            continue;
        wl_put(area, x, 0, WL_ROLE_BORDER, U'┬');
        wl_write(&pen, WL_ROLE_FAINT, "%s", label);
        free_from = pen.x + 1;
    }
}

void wl_draw_upright_axis(struct wl_axis axis, struct wl_area area)
{
    wl_fill(wl_area_part(area, area.width - 1, 0, 1, area.height), WL_ROLE_BORDER, U'│');
    double ticks_ns[TICKS_MAX];
    const size_t count = (axis.log ? log_ticks : even_ticks)(axis, area.height * 3, ticks_ns);
    int free_below = area.height;
    for (size_t i = 0; i < count; i++) {
        char label[32];
        tick_label(ticks_ns[i], label, sizeof label);
        const int place = (int)(wl_axis_place(axis, ticks_ns[i]) * area.height + 1e-6);
        struct wl_pen pen = {area, 0, area.height - 1 - wl_clamp(place, 0, area.height - 1)};
        if (pen.y >= free_below)
            continue;
        wl_write_right(&pen, area.width - 1, WL_ROLE_FAINT, "%s", label);
        wl_write(&pen, WL_ROLE_BORDER, "┤");
        free_below = pen.y;
    }
}
