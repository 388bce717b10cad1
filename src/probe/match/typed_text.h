/* The text that wirelag has typed, and where it is on the board's screen: a marker that stays while
 * measuring, then the letters that have been seen to arrive. Offsets count from the marker. */
#pragma once

#include "match/changes.h"

enum { WL_MARKER_LEN = 3, WL_TAIL_CELLS = 8, WL_EDGE_COLUMNS = 3 };

struct wl_typed_text {
    struct wl_screen *screen;
    struct wl_position at;
    uint32_t text[WL_SCREEN_MAX_COLUMNS];
    size_t len;
    size_t marker_len;
    uint32_t tail[WL_TAIL_CELLS]; /* the user's own text, which typing pushes to the right */
    uint32_t style;               /* of the marker */
    bool has_unexpected;          /* some of `text` is not what was typed */
};

/* What the screen shows there; a space beyond its edge. */
uint32_t wl_typed_cell(const struct wl_typed_text *typed, size_t offset);

/* Takes what now follows the text as the tail. */
void wl_typed_note_tail(struct wl_typed_text *typed);
bool wl_typed_tail_at(const struct wl_typed_text *typed, size_t offset);

/* Whether the cursor is there, on a character in another style than the text before it. That is no
 * typed letter, though it may look like one: a shell's suggestion, or else the tail. */
bool wl_typed_suggests_at(const struct wl_typed_text *typed, size_t offset);
uint32_t wl_typed_style(const struct wl_typed_text *typed, size_t offset);

/* How much of the text the screen still shows. */
size_t wl_typed_shown_len(const struct wl_typed_text *typed);

/* Whether its first `len` characters show, or all of them, following them if they have moved. */
bool wl_typed_follow(struct wl_typed_text *typed, size_t len);
bool wl_typed_find(struct wl_typed_text *typed);

/* Letters that still fit. Near the last column editors scroll or wrap, and answer differently. */
size_t wl_typed_room(const struct wl_typed_text *typed);

/* Whether the screen has these characters at a position. */
bool wl_screen_shows(struct wl_screen *screen, struct wl_position at, const uint32_t *text,
                     size_t len);
