/* A canvas's memory. */
#include "wirelag/ui_canvas.h"

#include <stdlib.h>

bool wl_canvas_reset(struct wl_canvas *canvas, int width, int height)
{
    const size_t count = width > 0 && height > 0 ? (size_t)width * (size_t)height : 0;
    if (width != canvas->width || height != canvas->height || canvas->cells == NULL) {
        wl_canvas_release(canvas);
        canvas->cells = count > 0 ? malloc(count * sizeof *canvas->cells) : NULL;
        if (canvas->cells == NULL)
            return false;
        canvas->width = width;
        canvas->height = height;
    }
    const struct wl_canvas_cell blank = {' ', canvas->theme.styles[WL_ROLE_TEXT]};
    for (size_t i = 0; i < count; i++)
        canvas->cells[i] = blank;
    return true;
}

void wl_canvas_release(struct wl_canvas *canvas)
{
    free(canvas->cells);
    canvas->cells = NULL;
    canvas->width = 0;
    canvas->height = 0;
}
