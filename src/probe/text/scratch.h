/* The characters that wirelag has put into the user's text, and where they are on the screen: a
 * marker that stays while measuring, then the letters that have been seen to arrive. Offsets count
 * from the marker. */
#pragma once

#include "text/view.h"

enum {
    WL_MARKER_LEN = 3,
    WL_TAIL_CELLS = 8,
    WL_EDGE_COLUMNS = 3, /* where editors already scroll or wrap, and answer differently */
    WL_SCRATCH_MAX = 2 * WL_SCREEN_MAX_COLUMNS,
};

/* Starts with only the first two set. */
struct wl_scratch {
    const struct wl_view *view;
    struct wl_scratch *above; /* the text on the line above, while it has one of its own */
    bool has_own_line;
    struct wl_position at;
    uint32_t text[WL_SCRATCH_MAX];
    size_t len;
    size_t marker_len;
    uint32_t left_hash;           /* of the row before it */
    uint32_t tail[WL_TAIL_CELLS]; /* the user's own text, which typing pushes to the right */
    uint32_t style;               /* of the marker */
    bool caret_follows;           /* the screen has a caret that shows where typing goes */
    bool has_unexpected;          /* some of `text` is not what was typed */
    bool sprawls;                 /* it may pass the right edge or hold a line break */
    size_t break_offset;          /* of the first character behind a rehearsed line break, or 0 */
    uint16_t break_column;        /* where that will stand */
    bool has_suggestions;         /* the editor suggests text behind the caret, in this style */
    uint32_t suggestion_style;
};

void wl_scratch_clear(struct wl_scratch *scratch);

/* The text stands at `at`, and the editor's answer is complete. Notes what surrounds it. */
void wl_scratch_settle_in(struct wl_scratch *scratch);

/* Goes on below a line break. The first `kept_len` characters stay on the line above, and the `len`
 * cells before the caret are the text from now on. */
void wl_scratch_descend(struct wl_scratch *scratch, size_t kept_len, size_t len);

/* Its own line is empty again, so the text is that above it, and the line break. */
void wl_scratch_ascend(struct wl_scratch *scratch);

/* What the screen shows there; a space beyond its edge. */
uint32_t wl_scratch_cell(const struct wl_scratch *scratch, size_t offset);

/* Whether that cell has a typed character, and not one that is only suggested. */
bool wl_scratch_has_typed(const struct wl_scratch *scratch, size_t offset, uint32_t code);

/* Notes a suggestion that stands behind the text. */
void wl_scratch_learn_suggestion(struct wl_scratch *scratch);

bool wl_scratch_tail_at(const struct wl_scratch *scratch, size_t offset);

/* The offset at which the caret stands, or -1 if that is not on the row or not known. */
int wl_scratch_caret(const struct wl_scratch *scratch);

/* Whether the first `len` characters show, following them if they have moved. */
bool wl_scratch_follow(struct wl_scratch *scratch, size_t len);

/* Whether they are all that shows: the tail is right behind them, and so is the caret. */
bool wl_scratch_shows_only(struct wl_scratch *scratch, size_t len);

/* How many cells stand between the start and the tail, whatever they hold; -1 if the screen does
 * not bear out that the text is still there. On a screen that `is_fresh` from a redraw, the marker
 * and the caret suffice: the tail may have been noted from a damaged one. */
int wl_scratch_extent(struct wl_scratch *scratch, bool is_fresh);

/* Whether the caret has gone on to a later row, by a line break or a wrap. */
bool wl_scratch_is_broken(const struct wl_scratch *scratch);

/* Letters that still fit before the edge. */
size_t wl_scratch_room(const struct wl_scratch *scratch);
