#include "match/typed_text.h"

uint32_t wl_typed_cell(const struct wl_typed_text *typed, size_t offset)
{
    const struct wl_cell *cells = wl_row_cells(typed->screen, typed->at.row);
    const size_t column = typed->at.column + offset;
    return column < wl_screen_columns(typed->screen) ? cells[column].code : ' ';
}

uint32_t wl_typed_style(const struct wl_typed_text *typed, size_t offset)
{
    return wl_row_cells(typed->screen, typed->at.row)[typed->at.column + offset].style;
}

bool wl_typed_suggests_at(const struct wl_typed_text *typed, size_t offset)
{
    const struct wl_position cursor = wl_screen_cursor(typed->screen);
    return cursor.row == typed->at.row && cursor.column == typed->at.column + offset &&
           wl_typed_cell(typed, offset) != ' ' &&
           wl_typed_style(typed, offset) !=
               (offset > 0 ? wl_typed_style(typed, offset - 1) : typed->style);
}

void wl_typed_note_tail(struct wl_typed_text *typed)
{
    typed->style = wl_typed_style(typed, 0);
    for (size_t i = 0; i < WL_TAIL_CELLS; i++)
        typed->tail[i] = wl_typed_cell(typed, typed->len + i);
}

bool wl_typed_tail_at(const struct wl_typed_text *typed, size_t offset)
{
    const size_t columns = wl_screen_columns(typed->screen);
    if (wl_typed_suggests_at(typed, offset))
        return true;
    for (size_t i = 0; i < WL_TAIL_CELLS; i++) {
        /* Editors put a continuation mark in the last column. */
        if (i > 0 && typed->at.column + offset + i + 1 >= columns)
            break;
        if (wl_typed_cell(typed, offset + i) != typed->tail[i])
            return false;
    }
    return true;
}

size_t wl_typed_shown_len(const struct wl_typed_text *typed)
{
    size_t len = 0;
    while (len < typed->len && wl_typed_cell(typed, len) == typed->text[len] &&
           !wl_typed_suggests_at(typed, len))
        len++;
    /* The tail may begin like the text that was erased in front of it. */
    for (size_t shorter = len + 1; shorter-- > 0;)
        if (wl_typed_tail_at(typed, shorter))
            return shorter;
    return len;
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

static bool move_if_shown(struct wl_typed_text *typed, struct wl_position at, size_t len)
{
    const bool shown = wl_screen_shows(typed->screen, at, typed->text, len);
    if (shown)
        typed->at = at;
    return shown;
}

bool wl_typed_follow(struct wl_typed_text *typed, size_t len)
{
    /* A shell prints its input line again below a message, and leaves the old one standing. */
    const struct wl_position cursor = wl_screen_cursor(typed->screen);
    if (len > 0 && cursor.column >= typed->at.column + len &&
        move_if_shown(typed, (struct wl_position){typed->at.column, cursor.row}, len))
        return true;
    if (move_if_shown(typed, typed->at, len))
        return true;
    for (uint16_t y = wl_screen_rows(typed->screen); y-- > 0;)
        if (move_if_shown(typed, (struct wl_position){typed->at.column, y}, len))
            return true;
    for (uint16_t x = 0; x < wl_screen_columns(typed->screen); x++)
        if (move_if_shown(typed, (struct wl_position){x, typed->at.row}, len))
            return true;
    return false;
}

bool wl_typed_find(struct wl_typed_text *typed)
{
    return wl_typed_follow(typed, typed->len);
}

size_t wl_typed_room(const struct wl_typed_text *typed)
{
    const size_t used = typed->at.column + typed->len + WL_EDGE_COLUMNS;
    const size_t columns = wl_screen_columns(typed->screen);
    return used < columns ? columns - used : 0;
}
