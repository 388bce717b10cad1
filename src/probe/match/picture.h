/* The board's screen at one moment, in brief: enough to tell where typing would go, how a key moved
 * the text, and whether the text is as it was. Colours are left out. */
#ifndef WIRELAG_PROBE_PICTURE_H
#define WIRELAG_PROBE_PICTURE_H

#include "wirelag/screen.h"

enum { WL_ROW_TEXT_SIZE = 100 };

struct wl_picture {
    struct wl_position caret; /* the cursor, or the cell that the editor paints in its place */
    uint16_t rows;
    uint16_t lens[WL_SCREEN_MAX_ROWS]; /* in columns, up to the last that is not blank */
    uint32_t hashes[WL_SCREEN_MAX_ROWS];
    uint32_t left_hash; /* of the caret's row, up to the caret */
};

const struct wl_cell *wl_row_cells(struct wl_screen *screen, uint16_t row);

struct wl_picture wl_picture_take(struct wl_screen *screen, struct wl_position caret);

/* Of the first `len` cells of a row. */
uint32_t wl_row_hash(struct wl_screen *screen, uint16_t row, uint16_t len);

/* The row as a message may quote it; what is not ASCII becomes '?'. Returns `out`. */
const char *wl_row_text(struct wl_screen *screen, uint16_t row, char out[static WL_ROW_TEXT_SIZE]);

/* The body is the caret's row, and all rows but the top one and the bottom three, where editors
 * keep their titles, rulers and clocks. */
bool wl_picture_in_body(const struct wl_picture *picture, int row);

/* How many rows of the body differ, if the text has moved down by `shift` rows. `first` is then the
 * first of them in `after`. */
unsigned wl_picture_differences(const struct wl_picture *before, const struct wl_picture *after,
                                int shift, uint16_t *first);

#endif
