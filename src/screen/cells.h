/* A copy of libtsm's cells. libtsm shows them only by a walk of the whole screen, which costs as
 * much as a thousand glyphs. So the common changes are made to the copy too, and any other change
 * marks it stale, to be walked when it is next read. */
#pragma once

#include <libtsm.h>

#include "wirelag/screen/screen.h"

struct wl_cells;

/* NULL when out of memory. `tsm` must outlive it. */
struct wl_cells *wl_cells_new(struct tsm_screen *tsm);
void wl_cells_free(struct wl_cells *cells);

/* Takes every sequence that may change attributes or character sets. It must not scroll. */
void wl_cells_set_pen(struct wl_cells *cells, const char *text, size_t len);

/* What erasing leaves: the pen's colours, without its other attributes. */
struct tsm_screen_attr wl_cells_eraser(struct wl_cells *cells);

/* Each of these repeats a change that was made to libtsm's screen. */
void wl_cells_draw(struct wl_cells *cells, struct wl_position at, uint32_t code, unsigned width);
void wl_cells_erase(struct wl_cells *cells, struct wl_position at, unsigned count);
void wl_cells_scroll_up(struct wl_cells *cells, unsigned top_row, unsigned bottom_row);
void wl_cells_mark_stale(struct wl_cells *cells);

const struct wl_cell *wl_cells_read(struct wl_cells *cells);
