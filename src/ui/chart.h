/* What charts are made of: a time axis, and bars that grow from the bottom in eighths of a cell. */
#pragma once

#include "draw.h"
#include "wirelag/stats/axis.h"

#define WL_AXIS_BINS_MAX 512

/* What the user asked for. */
struct wl_framing {
    enum wl_scale scale;
    int zoom; /* each step halves the range */
    /* While zoomed, the axis is held still: this is the whole range, as it was at the first step,
     * and the middle of the part on show, from 0 to 1. */
    struct wl_axis whole;
    double centre;
};

struct wl_axis wl_axis_choose(struct wl_extent extent, const struct wl_framing *framing);

/* Zooms in or out by 1 or -1, and pans likewise. */
void wl_framing_move(struct wl_framing *framing, int zoom, int pan);

/* Draws the line with its ticks on the first row, and their labels on the second. The line starts
 * at column `indent`; labels may use the columns before it. */
void wl_draw_axis(struct wl_axis axis, struct wl_area area, int indent);

/* An upright scale is a line in the area's last column, with labels before some of its rows. */
void wl_draw_scale_line(struct wl_area area);
void wl_draw_scale_label(struct wl_area area, int y, const char *label);
void wl_draw_upright_axis(struct wl_axis axis, struct wl_area area);

/* For a share of the area's height. Anything above nothing gets at least one. */
int wl_bar_eighths(struct wl_area area, double share);

/* What a whole cell of a figure's bar looks like. Without colour, each has a texture of its own. */
uint32_t wl_bar_glyph(struct wl_area area, enum wl_figure figure);

/* `behind` is the height of a settle bar that was drawn there before, or 0. */
void wl_draw_bar(struct wl_area area, int x, int eighths, enum wl_figure figure, int behind);

/* A bar in parts, with each one's name and time under it. */
struct wl_bar_part {
    const char *name;
    double ns; /* a part with none is left out */
    enum wl_role role;
    uint32_t glyph;
};
void wl_write_parts(struct wl_pen *pen, const struct wl_bar_part *parts, size_t count);
