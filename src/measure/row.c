#include "row.h"

enum { EDGE_COLUMNS = 3 };

uint32_t wl_row_cell(const struct wl_row *row, size_t offset)
{
    const size_t columns = wl_screen_columns(row->screen);
    const size_t column = row->at.column + offset;
    return column < columns ? wl_screen_cells(row->screen)[row->at.row * columns + column].code
                            : ' ';
}

void wl_row_note_tail(struct wl_row *row)
{
    for (size_t i = 0; i < WL_TAIL_CELLS; i++)
        row->tail[i] = wl_row_cell(row, row->len + i);
}

bool wl_row_tail_at(const struct wl_row *row, size_t offset)
{
    const size_t columns = wl_screen_columns(row->screen);
    for (size_t i = 0; i < WL_TAIL_CELLS; i++) {
        /* Editors put a continuation mark in the last column. */
        if (i > 0 && row->at.column + offset + i + 1 >= columns)
            break;
        if (wl_row_cell(row, offset + i) != row->tail[i])
            return false;
    }
    return true;
}

size_t wl_row_shown_len(const struct wl_row *row)
{
    size_t len = 0;
    while (len < row->len && wl_row_cell(row, len) == row->text[len])
        len++;
    /* The tail may begin like the text that was erased in front of it. */
    for (size_t shorter = len + 1; shorter-- > 0;)
        if (wl_row_tail_at(row, shorter))
            return shorter;
    return len;
}

bool wl_screen_shows(struct wl_screen *screen, struct wl_position at, const uint32_t *text,
                     size_t len)
{
    const size_t columns = wl_screen_columns(screen);
    if (at.column + len > columns)
        return false;
    const struct wl_cell *cells = wl_screen_cells(screen) + at.row * columns + at.column;
    for (size_t i = 0; i < len; i++)
        if (cells[i].code != text[i])
            return false;
    return true;
}

static bool move_if_shown(struct wl_row *row, struct wl_position at, size_t len)
{
    const bool shown = wl_screen_shows(row->screen, at, row->text, len);
    if (shown)
        row->at = at;
    return shown;
}

bool wl_row_follow(struct wl_row *row, size_t len)
{
    /* A shell prints its input line again below a message, and leaves the old one standing. */
    const struct wl_position cursor = wl_screen_cursor(row->screen);
    if (len > 0 && cursor.column >= row->at.column + len &&
        move_if_shown(row, (struct wl_position){row->at.column, cursor.row}, len))
        return true;
    if (move_if_shown(row, row->at, len))
        return true;
    for (uint16_t y = wl_screen_rows(row->screen); y-- > 0;)
        if (move_if_shown(row, (struct wl_position){row->at.column, y}, len))
            return true;
    for (uint16_t x = 0; x < wl_screen_columns(row->screen); x++)
        if (move_if_shown(row, (struct wl_position){x, row->at.row}, len))
            return true;
    return false;
}

bool wl_row_find(struct wl_row *row)
{
    return wl_row_follow(row, row->len);
}

bool wl_row_holds(const struct wl_row *row, uint32_t code)
{
    for (size_t i = 0; i < row->len; i++)
        if (row->text[i] == code)
            return true;
    return false;
}

size_t wl_row_room(const struct wl_row *row)
{
    const size_t used = row->at.column + row->len + EDGE_COLUMNS;
    const size_t columns = wl_screen_columns(row->screen);
    return used < columns ? columns - used : 0;
}
