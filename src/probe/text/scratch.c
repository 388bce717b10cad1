#include "text/scratch.h"

void wl_scratch_clear(struct wl_scratch *scratch)
{
    scratch->len = scratch->marker_len = scratch->break_offset = 0;
    scratch->has_unexpected = scratch->sprawls = scratch->has_own_line = false;
}

static uint16_t columns_of(const struct wl_scratch *scratch)
{
    return wl_screen_columns(scratch->view->screen);
}

uint32_t wl_scratch_cell(const struct wl_scratch *scratch, size_t offset)
{
    const struct wl_cell *cells = wl_row_cells(scratch->view->screen, scratch->at.row);
    const size_t column = scratch->at.column + offset;
    return column < columns_of(scratch) ? cells[column].code : ' ';
}

static uint32_t style_at(const struct wl_scratch *scratch, size_t offset)
{
    return wl_row_cells(scratch->view->screen, scratch->at.row)[scratch->at.column + offset].style;
}

static void move_to(struct wl_scratch *scratch, struct wl_position at)
{
    struct wl_activity *activity = scratch->view->activity;
    const struct wl_position cursor = wl_screen_cursor(scratch->view->screen);
    scratch->at = at;
    activity->watched_row = at.row;
    if (cursor.row == at.row)
        activity->watched_column = cursor.column;
}

void wl_scratch_settle_in(struct wl_scratch *scratch)
{
    const struct wl_position end = {(uint16_t)(scratch->at.column + scratch->len), scratch->at.row};
    move_to(scratch, scratch->at);
    scratch->style = style_at(scratch, 0);
    scratch->left_hash = wl_row_hash(scratch->view->screen, scratch->at.row, scratch->at.column);
    scratch->caret_follows = wl_same_place(wl_caret(scratch->view), end);
    for (size_t i = 0; i < WL_TAIL_CELLS; i++)
        scratch->tail[i] = wl_scratch_cell(scratch, scratch->len + i);
}

void wl_scratch_descend(struct wl_scratch *scratch, size_t kept_len, size_t len)
{
    const struct wl_position caret = wl_caret(scratch->view);
    scratch->len = kept_len;
    scratch->break_offset = 0;
    *scratch->above = *scratch;
    wl_scratch_clear(scratch);
    scratch->has_own_line = true;
    scratch->at = (struct wl_position){(uint16_t)(caret.column - len), caret.row};
    for (; scratch->len < len; scratch->len++)
        scratch->text[scratch->len] = wl_scratch_cell(scratch, scratch->len);
    wl_scratch_settle_in(scratch);
}

void wl_scratch_ascend(struct wl_scratch *scratch)
{
    const uint16_t row = scratch->at.row > 0 ? (uint16_t)(scratch->at.row - 1) : 0;
    *scratch = *scratch->above;
    scratch->at.row = scratch->view->activity->watched_row = row;
}

/* Whether the cursor is there, on a character in another style than the text before it. That is no
 * typed letter, though it may look like one: a shell's suggestion, or else the tail. */
static bool is_set_off(const struct wl_scratch *scratch, size_t offset)
{
    const struct wl_position at = {(uint16_t)(scratch->at.column + offset), scratch->at.row};
    if (!wl_same_place(wl_screen_cursor(scratch->view->screen), at) ||
        wl_scratch_cell(scratch, offset) == ' ')
        return false;
    return style_at(scratch, offset) !=
           (offset > 0 ? style_at(scratch, offset - 1) : scratch->style);
}

bool wl_scratch_has_typed(const struct wl_scratch *scratch, size_t offset, uint32_t code)
{
    if (wl_scratch_cell(scratch, offset) != code ||
        scratch->at.column + offset >= columns_of(scratch))
        return false;
    return !is_set_off(scratch, offset) &&
           !(scratch->has_suggestions && style_at(scratch, offset) == scratch->suggestion_style);
}

void wl_scratch_learn_suggestion(struct wl_scratch *scratch)
{
    /* A full-screen editor sets off the user's own text too, as when it colours the caret. */
    if (!is_set_off(scratch, scratch->len) || scratch->view->activity->is_full_screen)
        return;
    scratch->has_suggestions = true;
    scratch->suggestion_style = style_at(scratch, scratch->len);
}

bool wl_scratch_tail_at(const struct wl_scratch *scratch, size_t offset)
{
    const bool may_suggest = !scratch->view->activity->is_full_screen || scratch->tail[0] == ' ';
    if (may_suggest && is_set_off(scratch, offset))
        return true;
    /* The tail that was noted may itself have been a suggestion. */
    if (scratch->has_suggestions && wl_scratch_cell(scratch, offset) == ' ')
        return true;
    /* A tab shrinks as text comes before it, so only the first word is the same for sure. The last
     * column may hold a mark that the line goes on. */
    for (size_t i = 0; i < WL_TAIL_CELLS; i++) {
        if (i > 0 && scratch->at.column + offset + i + 1 >= columns_of(scratch))
            break;
        if (wl_scratch_cell(scratch, offset + i) != scratch->tail[i])
            return false;
        if (scratch->tail[i] == ' ')
            break;
    }
    return true;
}

int wl_scratch_caret(const struct wl_scratch *scratch)
{
    const struct wl_view *view = scratch->view;
    struct wl_position caret = wl_caret(view);
    /* Unasked drawing takes the cursor away for a while. */
    if (view->activity->is_restless && !view->paints_caret && !scratch->sprawls)
        caret = (struct wl_position){view->activity->watched_column, scratch->at.row};
    const bool is_on_row = caret.row == scratch->at.row && caret.column >= scratch->at.column;
    return scratch->caret_follows && is_on_row ? caret.column - scratch->at.column : -1;
}

static bool move_if_shown(struct wl_scratch *scratch, struct wl_position at, size_t len)
{
    const bool shown = wl_screen_shows(scratch->view->screen, at, scratch->text, len);
    if (shown)
        move_to(scratch, at);
    return shown;
}

/* Less than the marker could match anywhere, so then it is the text before it that has to show. */
static bool follow_remnant(struct wl_scratch *scratch, size_t len)
{
    struct wl_screen *screen = scratch->view->screen;
    const struct wl_position below = {scratch->at.column, wl_caret(scratch->view).row};
    const bool is_prompt_again =
        below.row != scratch->at.row && !scratch->sprawls &&
        wl_row_hash(screen, below.row, below.column) == scratch->left_hash &&
        !scratch->view->activity->is_full_screen;
    return (is_prompt_again && move_if_shown(scratch, below, len)) ||
           move_if_shown(scratch, scratch->at, len);
}

bool wl_scratch_follow(struct wl_scratch *scratch, size_t len)
{
    struct wl_screen *screen = scratch->view->screen;
    if (len < WL_MARKER_LEN)
        return follow_remnant(scratch, len);
    /* A shell prints its input line again below a message, and leaves the old one standing. */
    const struct wl_position cursor = wl_screen_cursor(screen);
    if (cursor.column >= scratch->at.column + len &&
        move_if_shown(scratch, (struct wl_position){scratch->at.column, cursor.row}, len))
        return true;
    if (move_if_shown(scratch, scratch->at, len))
        return true;
    for (uint16_t y = wl_screen_rows(screen); y-- > 0;)
        if (move_if_shown(scratch, (struct wl_position){scratch->at.column, y}, len))
            return true;
    for (uint16_t x = 0; x < columns_of(scratch); x++)
        if (move_if_shown(scratch, (struct wl_position){x, scratch->at.row}, len))
            return true;
    return false;
}

bool wl_scratch_shows_only(struct wl_scratch *scratch, size_t len)
{
    return wl_scratch_follow(scratch, len) && wl_scratch_tail_at(scratch, len) &&
           (!scratch->caret_follows || wl_scratch_caret(scratch) == (int)len);
}

int wl_scratch_extent(struct wl_scratch *scratch, bool is_fresh)
{
    struct wl_screen *screen = scratch->view->screen;
    const bool has_marker =
        scratch->len >= WL_MARKER_LEN && wl_scratch_follow(scratch, WL_MARKER_LEN);
    if (!has_marker) {
        follow_remnant(scratch, 0);
        if (wl_row_hash(screen, scratch->at.row, scratch->at.column) != scratch->left_hash)
            return -1;
    }
    if (scratch->caret_follows) {
        const int caret = wl_scratch_caret(scratch);
        if (caret < 0 || (is_fresh && has_marker))
            return caret;
        return wl_scratch_tail_at(scratch, (size_t)caret) ? caret : -1;
    }
    size_t extent = 0;
    while (extent < scratch->len && wl_scratch_cell(scratch, extent) == scratch->text[extent])
        extent++;
    for (; scratch->at.column + extent < columns_of(scratch); extent++)
        if (wl_scratch_tail_at(scratch, extent))
            return (int)extent;
    return -1;
}

bool wl_scratch_is_broken(const struct wl_scratch *scratch)
{
    return scratch->sprawls && wl_caret(scratch->view).row > scratch->at.row;
}

size_t wl_scratch_room(const struct wl_scratch *scratch)
{
    const size_t used = scratch->at.column + scratch->len + WL_EDGE_COLUMNS;
    return used < columns_of(scratch) ? columns_of(scratch) - used : 0;
}
