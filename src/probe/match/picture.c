#include "match/picture.h"

enum { BOTTOM_ROWS = 3, ROWS_FOR_BARS = 8 };

const struct wl_cell *wl_row_cells(struct wl_screen *screen, uint16_t row)
{
    return wl_screen_cells(screen) + (size_t)row * wl_screen_columns(screen);
}

static uint16_t row_len(struct wl_screen *screen, uint16_t row)
{
    const struct wl_cell *cells = wl_row_cells(screen, row);
    uint16_t len = wl_screen_columns(screen);
    /* A mark that stands alone in the last column is a border or a scroll bar. */
    if (cells[len - 2].code == ' ')
        len--;
    while (len > 0 && cells[len - 1].code == ' ')
        len--;
    return len;
}

uint32_t wl_row_hash(struct wl_screen *screen, uint16_t row, uint16_t len)
{
    const struct wl_cell *cells = wl_row_cells(screen, row);
    uint32_t hash = 0;
    for (uint16_t x = 0; x < len; x++)
        hash = (hash ^ cells[x].code) * UINT32_C(16777619) + 1;
    return hash;
}

const char *wl_row_text(struct wl_screen *screen, uint16_t row, char out[static WL_ROW_TEXT_SIZE])
{
    const struct wl_cell *cells = wl_row_cells(screen, row);
    const size_t whole = row_len(screen, row);
    size_t len = 0;
    for (; len < whole && len < WL_ROW_TEXT_SIZE - 1; len++)
        out[len] = (char)(cells[len].code >= ' ' && cells[len].code < 0x7f ? cells[len].code : '?');
    out[len] = '\0';
    return out;
}

struct wl_picture wl_picture_take(struct wl_screen *screen, struct wl_position caret)
{
    struct wl_picture picture = {.caret = caret, .rows = wl_screen_rows(screen)};
    for (uint16_t y = 0; y < picture.rows; y++) {
        picture.lens[y] = row_len(screen, y);
        picture.hashes[y] = wl_row_hash(screen, y, picture.lens[y]);
    }
    picture.left_hash = wl_row_hash(screen, caret.row, caret.column);
    return picture;
}

bool wl_picture_in_body(const struct wl_picture *picture, int row)
{
    const bool has_bars = picture->rows >= ROWS_FOR_BARS;
    return row == picture->caret.row ||
           (row >= (has_bars ? 1 : 0) && row < picture->rows - (has_bars ? BOTTOM_ROWS : 0));
}

unsigned wl_picture_differences(const struct wl_picture *before, const struct wl_picture *after,
                                int shift, uint16_t *first)
{
    unsigned count = 0;
    for (int y = after->rows; y-- > 0;) {
        const int was = y - shift;
        const bool compared = (wl_picture_in_body(after, y) && wl_picture_in_body(before, was)) ||
                              was == before->caret.row || (y == after->caret.row && shift == 0);
        if (!compared || after->hashes[y] == before->hashes[was])
            continue;
        count++;
        *first = (uint16_t)y;
    }
    return count;
}
