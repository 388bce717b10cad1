/* One frame of the console, as cells. Views draw on it, and a terminal or a test reads it. */
#pragma once

#include "wirelag/ui_theme.h"

struct wl_canvas_cell {
    uint32_t code; /* always printable; 0 for the second half of a wide character */
    struct wl_style style;
};

/* Start it at zero, but for `ascii` and `theme`. */
struct wl_canvas {
    bool ascii;
    struct wl_theme theme;
    int width;
    int height;
    struct wl_canvas_cell *cells; /* row by row */
};

/* Blanks it at that size. False when out of memory, and it is then 0 by 0. */
bool wl_canvas_reset(struct wl_canvas *canvas, int width, int height);
void wl_canvas_release(struct wl_canvas *canvas);
