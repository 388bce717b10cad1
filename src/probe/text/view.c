#include "text/view.h"

#include "wirelag/base/text.h"
#include "wirelag/timing/state.h"

enum {
    TOP_BAR_ROWS = 1,    /* a title or a row of tabs */
    BOTTOM_BAR_ROWS = 3, /* a status line, and a message or two rows of help */
    ROWS_FOR_BARS = 8,   /* a smaller screen has none */
};

/* Box drawing, blocks and geometric shapes: borders, scroll bars and the signs of a changed line.
 */
enum { FIRST_ORNAMENT = 0x2500, LAST_ORNAMENT = 0x25ff };

const struct wl_cell *wl_row_cells(struct wl_screen *screen, uint16_t row)
{
    return wl_screen_cells(screen) + (size_t)row * wl_screen_columns(screen);
}

uint32_t wl_text_code(uint32_t code)
{
    return code >= FIRST_ORNAMENT && code <= LAST_ORNAMENT ? ' ' : code;
}

static uint16_t row_len(struct wl_screen *screen, uint16_t row)
{
    const struct wl_cell *cells = wl_row_cells(screen, row);
    uint16_t len = wl_screen_columns(screen);
    /* A mark that stands alone in the last column is a border or a scroll bar. */
    if (cells[len - 2].code == ' ')
        len--;
    while (len > 0 && wl_text_code(cells[len - 1].code) == ' ')
        len--;
    return len;
}

uint32_t wl_row_hash(struct wl_screen *screen, uint16_t row, uint16_t len)
{
    const struct wl_cell *cells = wl_row_cells(screen, row);
    uint32_t hash = 0;
    for (uint16_t x = 0; x < len; x++)
        hash = (hash ^ wl_text_code(cells[x].code)) * UINT32_C(16777619) + 1;
    return hash;
}

bool wl_screen_shows(struct wl_screen *screen, struct wl_position at, const uint32_t *text,
                     size_t len)
{
    if (at.column + len > wl_screen_columns(screen))
        return false;
    const struct wl_cell *cells = wl_row_cells(screen, at.row) + at.column;
    for (size_t i = 0; i < len; i++)
        if (cells[i].code != text[i])
            return false;
    return true;
}

const char *wl_quote_codes(const uint32_t *codes, size_t len, char out[static WL_ROW_TEXT_SIZE])
{
    size_t used = 0;
    while (len > 0 && codes[len - 1] == ' ')
        len--;
    for (size_t x = 0; x < len && used + 4 < WL_ROW_TEXT_SIZE; x++)
        if (!wl_steers_terminal(codes[x]))
            used += wl_cell_utf8(codes[x], out + used);
    out[used] = '\0';
    return out;
}

const char *wl_quote_row(struct wl_screen *screen, uint16_t row, char out[static WL_ROW_TEXT_SIZE])
{
    uint32_t codes[WL_SCREEN_MAX_COLUMNS];
    const uint16_t len = row_len(screen, row);
    for (uint16_t x = 0; x < len; x++)
        codes[x] = wl_row_cells(screen, row)[x].code;
    return wl_quote_codes(codes, len, out);
}

static uint32_t paper_of(const struct wl_cell *cell)
{
    return cell->style & WL_STYLE_PAPER;
}

void wl_view_learn_caret(struct wl_view *view, struct wl_position at)
{
    const bool has_cell = at.column > 0 && at.column < wl_screen_columns(view->screen);
    view->paints_caret = false;
    if (!has_cell || wl_screen_cursor(view->screen).row == at.row)
        return;
    const struct wl_cell *cell = wl_row_cells(view->screen, at.row) + at.column;
    view->paints_caret = paper_of(cell) != paper_of(cell - 1);
    view->caret_paper = paper_of(cell);
}

/* A status bar may have the caret's colour, but in more than one cell. */
static bool is_painted_caret(const struct wl_view *view, const struct wl_cell *row, uint16_t x)
{
    const uint32_t paper = view->caret_paper;
    if (paper_of(&row[x]) != paper)
        return false;
    const bool goes_on_left = x > 0 && paper_of(&row[x - 1]) == paper;
    const bool goes_on_right =
        x + 1 < wl_screen_columns(view->screen) && paper_of(&row[x + 1]) == paper;
    return !goes_on_left && !goes_on_right;
}

struct wl_position wl_caret(const struct wl_view *view)
{
    const uint16_t columns = wl_screen_columns(view->screen);
    for (uint16_t y = 0; view->paints_caret && y < wl_screen_rows(view->screen); y++) {
        const struct wl_cell *row = wl_row_cells(view->screen, y);
        for (uint16_t x = 0; x < columns; x++)
            if (is_painted_caret(view, row, x))
                return (struct wl_position){x, y};
    }
    /* Drawing that never pauses has the cursor most of the time. */
    return view->activity->is_restless ? view->activity->own_cursor
                                       : wl_screen_cursor(view->screen);
}

size_t wl_letters_before_caret(const struct wl_view *view, uint16_t top_row, uint32_t *letters,
                               size_t count)
{
    const struct wl_cell *cells = wl_screen_cells(view->screen);
    const uint16_t columns = wl_screen_columns(view->screen);
    const struct wl_position caret = wl_caret(view);
    const size_t first = (size_t)(top_row < caret.row ? top_row : caret.row) * columns;
    /* A terminal keeps the cursor on the last cell of a row that it has just filled. */
    const bool is_past_cell = !view->paints_caret && wl_screen_wrap_pending(view->screen);
    size_t at = (size_t)caret.row * columns + caret.column + (is_past_cell ? 1 : 0);
    size_t found = 0;
    while (at-- > first && found < count)
        if (cells[at].code >= 'a' && cells[at].code <= 'z')
            letters[found++] = cells[at].code;
    return found;
}

bool wl_row_in_body(const struct wl_view *view, int row)
{
    const int rows = wl_rows_in_use(view->activity);
    const bool has_bars = rows >= ROWS_FOR_BARS;
    return row >= (has_bars ? TOP_BAR_ROWS : 0) && row < rows - (has_bars ? BOTTOM_BAR_ROWS : 0) &&
           !wl_row_is_background(view->activity, row);
}

struct wl_screen_state wl_view_state(const struct wl_view *view, int beside, int skip_row)
{
    struct wl_screen_state state = {.beside = (int8_t)(view->paints_caret ? 0 : beside),
                                    .paints_caret = view->paints_caret,
                                    .caret_paper = (uint16_t)view->caret_paper};
    const uint16_t caret_row = wl_caret(view).row;
    for (int y = 0; y < wl_screen_rows(view->screen); y++) {
        const bool is_skipped = skip_row >= 0 && (y == skip_row || y == skip_row + 1);
        if (!is_skipped && (wl_row_in_body(view, y) || y == caret_row))
            state.rows[y / 64] |= UINT64_C(1) << y % 64;
    }
    wl_state_take(&state, view->screen);
    return state;
}

struct wl_picture wl_picture_take(const struct wl_view *view)
{
    struct wl_picture picture = {.caret = wl_caret(view), .rows = wl_screen_rows(view->screen)};
    for (uint16_t y = 0; y < picture.rows; y++) {
        picture.lens[y] = row_len(view->screen, y);
        picture.hashes[y] = wl_row_hash(view->screen, y, picture.lens[y]);
    }
    return picture;
}

unsigned wl_picture_differences(const struct wl_view *view, const struct wl_picture *before,
                                const struct wl_picture *after, int shift)
{
    unsigned count = 0;
    for (int y = 0; y < after->rows; y++) {
        const int was = y - shift;
        const bool is_text = (wl_row_in_body(view, y) && wl_row_in_body(view, was)) ||
                             was == before->caret.row || (y == after->caret.row && shift == 0);
        count += is_text && after->hashes[y] != before->hashes[was] ? 1 : 0;
    }
    return count;
}

bool wl_picture_is_outdated(const struct wl_view *view, const struct wl_picture *before)
{
    const struct wl_picture now = wl_picture_take(view);
    return !wl_same_place(now.caret, before->caret) ||
           wl_picture_differences(view, before, &now, 0) > 0;
}
