/* The time axis: choosing its range, and placing times and labels along it. */
#ifndef WIRELAG_UI_AXIS_H
#define WIRELAG_UI_AXIS_H

#include "draw.h"

#define WL_ZOOM_MAX 8
#define WL_AXIS_BINS_MAX 512

enum wl_scale { WL_SCALE_AUTO, WL_SCALE_LINEAR, WL_SCALE_LOG, WL_SCALE_COUNT };

/* What the user asked for. */
struct wl_framing {
    enum wl_scale scale;
    int zoom; /* each step halves the range */
    /* While zoomed, the axis is held still: this is the whole range, as it was at the first step,
     * and the middle of the part on show, from 0 to 1. */
    bool log;
    double low_ns;
    double high_ns;
    double centre;
};

/* What has to fit. */
struct wl_extent {
    double min_ns;
    double max_ns;
    double lowest_median_ns;
};

struct wl_axis {
    bool log;
    double low_ns;
    double high_ns;
};

struct wl_axis wl_axis_choose(struct wl_extent extent, const struct wl_framing *framing);

/* Zooms in (1) or out (-1). A first step is about `focus_ns` on `whole`, the axis on show. */
void wl_framing_zoom(struct wl_framing *framing, int step, struct wl_axis whole, double focus_ns);
void wl_framing_pan(struct wl_framing *framing, int step);

/* From a time to its place along the axis, from 0 to 1, and back. */
double wl_axis_place(struct wl_axis axis, double ns);
double wl_axis_time_ns(struct wl_axis axis, double place);

/* Draws the line with its ticks on the first row, and their labels on the second. The line starts
 * at column `indent`; labels may use the columns before it. */
void wl_draw_axis(struct wl_axis axis, struct wl_area area, int indent);

/* The same upwards, with the line in the last column and the labels before it. */
void wl_draw_upright_axis(struct wl_axis axis, struct wl_area area);

#endif
