#include "match/changes.h"

#include "wirelag/base/clock.h"
#include "wirelag/base/text.h"

enum { BOTTOM_ROWS = 3, ROWS_FOR_BARS = 8, GUTTER_MAX_COLUMNS = 9 };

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
    for (size_t x = 0; x < whole && len + 4 < WL_ROW_TEXT_SIZE; x++)
        if (!wl_steers_terminal(cells[x].code))
            len += wl_cell_utf8(cells[x].code, out + len);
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

static uint64_t look_of(uint32_t code, uint32_t style)
{
    return (uint64_t)style << 32 | code;
}

static uint32_t paper_of(const struct wl_cell *cell)
{
    return cell->style & WL_STYLE_PAPER;
}

void wl_changes_learn_caret(struct wl_changes *changes, struct wl_position at)
{
    const struct wl_position cursor = wl_screen_cursor(changes->screen);
    changes->paints_caret = false;
    if (at.column == 0 || at.column >= wl_screen_columns(changes->screen) || cursor.row == at.row)
        return;
    const struct wl_cell *cell = wl_row_cells(changes->screen, at.row) + at.column;
    changes->paints_caret = paper_of(cell) != paper_of(cell - 1);
    changes->caret_style = paper_of(cell);
}

struct wl_position wl_caret(const struct wl_changes *changes)
{
    const uint16_t columns = wl_screen_columns(changes->screen);
    const struct wl_cell *cells = wl_screen_cells(changes->screen);
    const uint32_t style = changes->caret_style;
    /* A status bar may have the same style, but in more than one cell. */
    for (size_t i = 0; changes->paints_caret && i + 1 < changes->cell_count; i++)
        if (paper_of(&cells[i]) == style &&
            (i % columns == 0 || paper_of(&cells[i - 1]) != style) &&
            ((i + 1) % columns == 0 || paper_of(&cells[i + 1]) != style))
            return (struct wl_position){(uint16_t)(i % columns), (uint16_t)(i / columns)};
    return wl_screen_cursor(changes->screen);
}

struct wl_picture wl_picture_now(const struct wl_changes *changes)
{
    return wl_picture_take(changes->screen, wl_caret(changes));
}

uint32_t wl_before_caret(const struct wl_changes *changes, unsigned places)
{
    const struct wl_cell *cells = wl_screen_cells(changes->screen);
    const uint16_t columns = wl_screen_columns(changes->screen);
    const struct wl_position caret = wl_caret(changes);
    const size_t row_start = (size_t)caret.row * columns;
    /* A terminal keeps the cursor on the last cell of a row that it has just filled. */
    size_t at = row_start + caret.column + (wl_screen_wrap_pending(changes->screen) ? 1 : 0);
    while (at-- > 0) {
        const bool in_gutter = at >= row_start && at < row_start + GUTTER_MAX_COLUMNS;
        const bool marks_wrap = at + 1 == row_start && cells[at].code == '\\';
        if (!marks_wrap && !(in_gutter && cells[at].code == ' ') && --places == 0)
            return cells[at].code;
    }
    return 0;
}

void wl_changes_start(struct wl_changes *changes)
{
    const struct wl_cell *cells = wl_screen_cells(changes->screen);
    for (size_t i = 0; i < changes->cell_count; i++) {
        const uint64_t look = look_of(cells[i].code, cells[i].style);
        changes->cells[i] = (struct wl_cell_history){.before = look, .shown = look};
    }
    changes->held_ns = 0;
    changes->before = wl_picture_now(changes);
    changes->cursor = wl_screen_cursor(changes->screen);
}

/* A glyph's style shows only in a walk of the whole screen, which is too slow to do for each. */
void wl_changes_compare(struct wl_changes *changes)
{
    const struct wl_cell *cells = wl_screen_cells(changes->screen);
    for (size_t i = 0; i < changes->cell_count; i++) {
        struct wl_cell_history *cell = &changes->cells[i];
        const uint64_t look = look_of(cells[i].code, cells[i].style);
        const bool restyled = cell->written_ns != 0 && (uint32_t)cell->shown == cells[i].code;
        if (look != cell->shown)
            cell->changed_ns = restyled ? cell->written_ns : changes->token_ns;
        cell->shown = look;
        cell->written_ns = 0;
    }
}

bool wl_changes_token(struct wl_changes *changes, struct wl_token token, int64_t time_ns)
{
    const struct wl_position was = changes->cursor;
    changes->cursor = wl_screen_cursor(changes->screen);
    changes->token_ns = time_ns;
    if (token.kind == WL_TOKEN_GLYPH) {
        struct wl_cell_history *cell =
            &changes->cells[token.at.row * wl_screen_columns(changes->screen) + token.at.column];
        cell->written_ns = time_ns;
        if ((uint32_t)cell->shown != token.code)
            cell->changed_ns = time_ns;
        cell->shown = look_of(token.code, (uint32_t)(cell->shown >> 32));
    }
    const bool released = changes->held_ns != 0 && !wl_screen_held(changes->screen);
    if (token.edits || released)
        wl_changes_compare(changes);
    for (size_t i = 0; released && i < changes->cell_count; i++)
        if (changes->cells[i].changed_ns >= changes->held_ns)
            changes->cells[i].changed_ns = time_ns;
    if (released || (changes->held_ns == 0 && wl_screen_held(changes->screen)))
        changes->held_ns = released ? 0 : time_ns;
    return released || was.row != changes->cursor.row || was.column != changes->cursor.column;
}

uint32_t wl_changed_cells(const struct wl_changes *changes, uint16_t row, uint16_t count)
{
    const size_t columns = wl_screen_columns(changes->screen);
    uint32_t changed = 0;
    for (size_t i = row * columns; i < (row + count) * columns; i++)
        changed += changes->cells[i].shown != changes->cells[i].before ? 1 : 0;
    return changed;
}

int64_t wl_last_change_ns(const struct wl_changes *changes, int64_t from_ns, int64_t to_ns)
{
    int64_t last_ns = 0;
    for (size_t i = 0; i < changes->cell_count; i++)
        if (changes->cells[i].changed_ns >= from_ns && changes->cells[i].changed_ns <= to_ns)
            last_ns = wl_max_ns(last_ns, changes->cells[i].changed_ns);
    return last_ns;
}
