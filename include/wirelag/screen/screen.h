/* The board's screen as a terminal on the host would show it. One thread at a time may use a
 * screen; nothing allocates after wl_screen_new. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WL_SCREEN_MIN_COLUMNS 20
#define WL_SCREEN_MAX_COLUMNS 256
#define WL_SCREEN_MAX_ROWS 128
#define WL_STYLE_PAPER UINT32_C(0xffff) /* the part of a style that a blank cell shows too */

struct wl_cell {
    uint32_t code;  /* Unicode; ' ' when empty, 0 for the second half of a wide character */
    uint32_t style; /* equal for cells that look alike but for their characters */
    int8_t colour;  /* 0 to 15, or -1 for the default and for any other */
    int8_t background;
    bool bold;
    bool underline;
    bool inverse; /* also set in the cell under a visible cursor */
};

/* Writes a cell's character, with no terminator, and returns its length. */
size_t wl_cell_utf8(uint32_t code, char out[4]);

struct wl_position {
    uint16_t column; /* from 0 */
    uint16_t row;
};

enum wl_token_kind {
    WL_TOKEN_NONE,  /* the byte is part of something longer */
    WL_TOKEN_GLYPH, /* `code` was drawn at `at` */
    WL_TOKEN_MOVE,  /* the cursor was placed at `at` */
    WL_TOKEN_OTHER, /* `code` is a hash of the control or sequence, without any count it has */
    WL_TOKEN_NOISE, /* nothing that an editor sends: bad UTF-8 or a stray control character */
};

struct wl_token {
    enum wl_token_kind kind;
    uint32_t code;
    struct wl_position at;
    bool edits; /* it may have changed cells other than the one at `at` */
};

/* Reads "80x24". False, and changes nothing, if that is malformed or past the limits. */
bool wl_screen_parse_size(const char *text, uint16_t *columns, uint16_t *rows);

struct wl_screen;

/* NULL when out of memory. */
struct wl_screen *wl_screen_new(uint16_t columns, uint16_t rows);
void wl_screen_free(struct wl_screen *screen);

void wl_screen_feed(struct wl_screen *screen, const uint8_t *bytes, size_t len);

/* Feeds one byte and says what it completed. */
struct wl_token wl_screen_step(struct wl_screen *screen, uint8_t byte);
bool wl_screen_mid_sequence(const struct wl_screen *screen);

/* Whether synchronized output (mode 2026) has a terminal still showing the picture from before it
 * began. The cells are the new ones all the same. */
bool wl_screen_held(const struct wl_screen *screen);

/* Forgets what noise or a board's reset may have left: half a sequence, an open string, shifts,
 * character sets, insert mode and a hold. The picture, the cursor and the cursor-key mode stay.
 * An editor may set margins, origin and wrapping only once, so those go only if noise has come
 * since they were set, or if `all` is given. */
void wl_screen_recover(struct wl_screen *screen, bool all);

/* Back to a blank terminal. */
void wl_screen_clear(struct wl_screen *screen);

/* Whether the board has erased the screen or drawn on most of its rows. Until then a blank cell may
 * hold text that it drew before anyone was listening. */
bool wl_screen_painted(const struct wl_screen *screen);

/* Moves out what the terminal would answer to the board's queries. Answers that nobody takes are
 * dropped once there are 256 bytes of them. */
size_t wl_screen_take_answers(struct wl_screen *screen, uint8_t *bytes, size_t size);

uint16_t wl_screen_columns(const struct wl_screen *screen);
uint16_t wl_screen_rows(const struct wl_screen *screen);
struct wl_position wl_screen_cursor(const struct wl_screen *screen);
bool wl_screen_shows_cursor(const struct wl_screen *screen);

/* Whether the cursor's row has just been filled, so that the next glyph wraps. */
bool wl_screen_wrap_pending(const struct wl_screen *screen);

/* Whether a glyph pushes the rest of its row to the right. */
bool wl_screen_inserting(const struct wl_screen *screen);

/* Whether the board has asked for cursor keys as ESC O A, and not ESC [ A. */
bool wl_screen_application_keys(const struct wl_screen *screen);

/* All cells, row by row, valid until the next feed. This is nearly free after glyphs, moves,
 * attributes, erases within a row and line feeds. Any other change to cells, a glyph in insert mode
 * too, costs one walk of the screen. */
const struct wl_cell *wl_screen_cells(struct wl_screen *screen);

/* A screen's state, to return to. Take one only between sequences. NULL when out of memory; free it
 * with free. It is for a screen of the same size. Unlike the rest, taking one allocates. */
struct wl_screen_snapshot;
struct wl_screen_snapshot *wl_screen_snapshot(struct wl_screen *screen);
void wl_screen_restore(struct wl_screen *screen, const struct wl_screen_snapshot *snapshot);
