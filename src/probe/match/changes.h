/* Pictures of the board's screen, what has changed on it since a key was sent, and when. */
#pragma once

#include "wirelag/screen/screen.h"

enum { WL_ROW_TEXT_SIZE = 100 };

/* The screen at one moment, in brief: enough to tell where typing would go, how a key moved the
 * text, and whether the text is as it was. Colours are left out. */
struct wl_picture {
    struct wl_position caret; /* the cursor, or the cell that the editor paints in its place */
    uint16_t rows;
    uint16_t lens[WL_SCREEN_MAX_ROWS]; /* in columns, up to the last that is not blank */
    uint32_t hashes[WL_SCREEN_MAX_ROWS];
    uint32_t left_hash; /* of the caret's row, up to the caret */
};

struct wl_cell_history {
    uint64_t before; /* its character and style */
    uint64_t shown;
    int64_t written_ns; /* when a glyph was put in it, since it was last compared; or 0 */
    int64_t changed_ns; /* or 0 */
};

/* Starts with only the first three set. */
struct wl_changes {
    struct wl_screen *screen;
    struct wl_cell_history *cells;
    size_t cell_count;
    struct wl_picture before;
    struct wl_position cursor;
    int64_t token_ns; /* of the latest token */
    int64_t held_ns;  /* since when synchronized output has held the picture, or 0 */
    bool paints_caret;
    uint32_t caret_style;
};

const struct wl_cell *wl_row_cells(struct wl_screen *screen, uint16_t row);

struct wl_picture wl_picture_take(struct wl_screen *screen, struct wl_position caret);

/* Of the first `len` cells of a row. */
uint32_t wl_row_hash(struct wl_screen *screen, uint16_t row, uint16_t len);

/* The row as a message may quote it. Returns `out`. */
const char *wl_row_text(struct wl_screen *screen, uint16_t row, char out[static WL_ROW_TEXT_SIZE]);

/* The body is the caret's row, and all rows but the top one and the bottom three, where editors
 * keep their titles, rulers and clocks. */
bool wl_picture_in_body(const struct wl_picture *picture, int row);

/* How many rows of the body differ, if the text has moved down by `shift` rows. `first` is then the
 * first of them in `after`. */
unsigned wl_picture_differences(const struct wl_picture *before, const struct wl_picture *after,
                                int shift, uint16_t *first);

/* The caret is at `at`. If the cursor is not, the editor paints its own, as vis does. */
void wl_changes_learn_caret(struct wl_changes *changes, struct wl_position at);
struct wl_position wl_caret(const struct wl_changes *changes);
struct wl_picture wl_picture_now(const struct wl_changes *changes);

/* The character so many places before the caret, following a line that has wrapped; or 0. */
uint32_t wl_before_caret(const struct wl_changes *changes, unsigned places);

void wl_changes_start(struct wl_changes *changes);

/* Call for each token, and wl_changes_compare after a batch of them. Returns whether the token
 * moved the cursor. */
bool wl_changes_token(struct wl_changes *changes, struct wl_token token, int64_t time_ns);
void wl_changes_compare(struct wl_changes *changes);

/* How many cells of `count` rows differ from before. */
uint32_t wl_changed_cells(const struct wl_changes *changes, uint16_t row, uint16_t count);

/* The time of the last change between the two, or 0. */
int64_t wl_last_change_ns(const struct wl_changes *changes, int64_t from_ns, int64_t to_ns);
