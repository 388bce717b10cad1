/* Columns that grow from the bottom of an area, in eighths of a cell. */
#ifndef WIRELAG_UI_BARS_H
#define WIRELAG_UI_BARS_H

#include "draw.h"
#include "wirelag/counts.h"

/* For a share of the area's height. Anything above nothing gets at least one. */
int wl_bar_eighths(struct wl_area area, double share);

/* What a whole cell of a figure's bar looks like. Without colour, each has a texture of its own. */
uint32_t wl_bar_glyph(struct wl_area area, enum wl_figure figure);

/* `behind` is the height of a settle bar that was drawn there before, or 0. */
void wl_draw_bar(struct wl_area area, int x, int eighths, enum wl_figure figure, int behind);

#endif
