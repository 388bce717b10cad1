/* The text that wirelag has typed, and where it is on the board's screen: a marker that stays while
 * measuring, then the letters that have been seen to arrive. Offsets count from the marker. */
#ifndef WIRELAG_MEASURE_ROW_H
#define WIRELAG_MEASURE_ROW_H

#include "wirelag/screen.h"

enum { WL_TAIL_CELLS = 8 };

struct wl_row {
    struct wl_screen *screen;
    struct wl_position at;
    uint32_t text[WL_SCREEN_MAX_COLUMNS];
    size_t len;
    size_t marker_len;
    uint32_t tail[WL_TAIL_CELLS]; /* the user's own text, which typing pushes to the right */
    bool has_strangers;           /* some of `text` is not what was typed */
};

/* A space beyond the edge of the screen. */
uint32_t wl_row_cell(const struct wl_row *row, size_t offset);

/* Takes what now follows the text as the tail. */
void wl_row_note_tail(struct wl_row *row);
bool wl_row_tail_at(const struct wl_row *row, size_t offset);

/* How much of the text the screen still shows. */
size_t wl_row_shown_len(const struct wl_row *row);

/* Whether its first `len` characters show, or all of them, following them if they have moved. */
bool wl_row_follow(struct wl_row *row, size_t len);
bool wl_row_find(struct wl_row *row);

bool wl_row_holds(const struct wl_row *row, uint32_t code);

/* Letters that still fit. Near the last column editors scroll or wrap, and answer differently. */
size_t wl_row_room(const struct wl_row *row);

/* Whether the screen has these characters at a position. */
bool wl_screen_shows(struct wl_screen *screen, struct wl_position at, const uint32_t *text,
                     size_t len);

#endif
