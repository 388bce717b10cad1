/* Reads the board's screen as its user would: the text of its rows, and where typing goes. */
#pragma once

#include "receive/activity.h"

enum { WL_ROW_TEXT_SIZE = 100 };

/* Starts with only the first two set. */
struct wl_view {
    struct wl_screen *screen;
    struct wl_activity *activity;
    bool paints_caret; /* the editor parks the cursor, and colours a cell instead */
    uint32_t caret_paper;
};

const struct wl_cell *wl_row_cells(struct wl_screen *screen, uint16_t row);

/* A cell's character, or a blank for the marks that editors draw beside the text. */
uint32_t wl_text_code(uint32_t code);

/* Of the first `len` cells of a row. */
uint32_t wl_row_hash(struct wl_screen *screen, uint16_t row, uint16_t len);

/* Whether the screen has these characters at a position. */
bool wl_screen_shows(struct wl_screen *screen, struct wl_position at, const uint32_t *text,
                     size_t len);

/* Characters as a message may quote them. Both return `out`. */
const char *wl_quote_codes(const uint32_t *codes, size_t len, char out[static WL_ROW_TEXT_SIZE]);
const char *wl_quote_row(struct wl_screen *screen, uint16_t row, char out[static WL_ROW_TEXT_SIZE]);

/* Typing goes to `at` just now. */
void wl_view_learn_caret(struct wl_view *view, struct wl_position at);
struct wl_position wl_caret(const struct wl_view *view);

/* The lower-case letters before the caret, nearest first, back to the start of `top_row`. Whatever
 * else stands between them is passed over: blanks, line numbers and the marks of a wrapped line.
 * Returns how many it found. */
size_t wl_letters_before_caret(const struct wl_view *view, uint16_t top_row, uint32_t *letters,
                               size_t count);

/* Whether a row holds the user's text, and is no title or status bar. */
bool wl_row_in_body(const struct wl_view *view, int row);

/* The text and the caret as they are. `beside` is as in the struct. The rows from `skip_row` on, if
 * that is not negative, are the two that typing changes, and are left out. */
struct wl_screen_state wl_view_state(const struct wl_view *view, int beside, int skip_row);

/* The screen at one moment, in brief: enough to tell how a key moved the caret and the text. */
struct wl_picture {
    struct wl_position caret;
    uint16_t rows;
    uint16_t lens[WL_SCREEN_MAX_ROWS]; /* in columns, up to the last that is not blank */
    uint32_t hashes[WL_SCREEN_MAX_ROWS];
};

struct wl_picture wl_picture_take(const struct wl_view *view);

/* The rows of text that differ, once those of `before` have moved down by `shift`. */
unsigned wl_picture_differences(const struct wl_view *view, const struct wl_picture *before,
                                const struct wl_picture *after, int shift);

/* Whether the caret has moved or the text has changed. */
bool wl_picture_is_outdated(const struct wl_view *view, const struct wl_picture *before);

static inline bool wl_same_place(struct wl_position a, struct wl_position b)
{
    return a.row == b.row && a.column == b.column;
}
