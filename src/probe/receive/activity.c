#include "receive/activity.h"

#include <string.h>

#include "wirelag/base/error.h"

/* Longer than all but the longest responses, which are not drawn unasked anyway. */
#define RESTLESS_NS (250 * WL_MS)
#define UNASKED_MEMORY_NS (5 * WL_S)
#define CHANGE_MEMORY_NS (130 * WL_S) /* two ticks of a clock that shows minutes */

enum {
    PROBING_MOVE = 255,   /* a program asks how far the cursor goes with a move to 999;999 */
    REVERSE_SCREEN = 5,   /* the mode that a visual bell sets for a moment */
    MOVES_TO_BELIEVE = 4, /* fewer may be damage on the line */
};

void wl_activity_read(struct wl_activity *activity, int64_t before_ns, int64_t time_ns)
{
    if (time_ns - before_ns >= activity->quiet_ns) {
        activity->flowing_ns = time_ns;
        activity->is_restless = false;
    } else if (activity->listening && time_ns - activity->flowing_ns > RESTLESS_NS) {
        activity->is_restless = true;
    }
}

static void note_write(struct wl_activity *activity, uint16_t row, int64_t time_ns)
{
    struct wl_row_activity *of_row = &activity->rows[row];
    of_row->written_ns = time_ns;
    if (activity->listening)
        of_row->unasked_ns = time_ns;
    else if (time_ns - of_row->unasked_ns > UNASKED_MEMORY_NS)
        activity->foreground_ns = time_ns;
}

static void note_parameter(struct wl_activity *activity, uint8_t byte)
{
    unsigned *parameter = &activity->parameters[activity->parameter];
    if (byte == '\033')
        activity->parameter = activity->parameters[0] = activity->parameters[1] = 0;
    else if (byte == ';')
        activity->parameter = 1;
    else if (byte >= '0' && byte <= '9' && *parameter < PROBING_MOVE)
        *parameter = *parameter * 10 + (unsigned)(byte - '0');
}

static void note_addressing(struct wl_activity *activity, struct wl_token token, int64_t time_ns)
{
    const unsigned row = activity->parameters[0];
    const unsigned column = activity->parameters[1];
    if (row >= PROBING_MOVE || column >= PROBING_MOVE)
        return;
    if (token.at.row + token.at.column > 0) {
        activity->is_full_screen = true;
        activity->addressed_ns = time_ns;
    }
    /* Some place the cursor just behind a full row. */
    if (row > wl_screen_rows(activity->screen) || column > wl_screen_columns(activity->screen) + 1U)
        activity->moves_outside++;
}

static bool wipes_screen(const struct wl_activity *activity, struct wl_position cursor)
{
    const bool from_home = activity->parameters[0] == 0 && cursor.row + cursor.column == 0;
    return activity->parameters[0] == 2 || from_home;
}

void wl_activity_byte(struct wl_activity *activity, uint8_t byte, struct wl_token token,
                      int64_t time_ns)
{
    activity->drawn_ns = time_ns;
    activity->first_byte = activity->first_byte != 0 ? activity->first_byte : byte;
    if (token.kind == WL_TOKEN_NONE) {
        note_parameter(activity, byte);
        return;
    }
    const struct wl_position cursor = wl_screen_cursor(activity->screen);
    if (token.kind == WL_TOKEN_NOISE)
        activity->noise_ns = time_ns;
    if (token.kind != WL_TOKEN_GLYPH && byte == 'h' && activity->parameters[0] == REVERSE_SCREEN)
        activity->bell_ns = time_ns;
    if (token.kind == WL_TOKEN_MOVE && (byte == 'H' || byte == 'f' || byte == 'd'))
        note_addressing(activity, token, time_ns);
    if (token.edits && byte == 'J' && wipes_screen(activity, cursor))
        activity->wiped_ns = time_ns;
    if (token.kind == WL_TOKEN_GLYPH || token.edits)
        note_write(activity, token.kind == WL_TOKEN_GLYPH ? token.at.row : cursor.row, time_ns);
    if (token.kind == WL_TOKEN_GLYPH && token.at.row + 1 < wl_screen_rows(activity->screen)) {
        activity->text_glyph_ns = time_ns;
        activity->drew_under_cursor = wl_screen_shows_cursor(activity->screen);
    }
    if (token.kind == WL_TOKEN_GLYPH && token.at.row == activity->watched_row)
        activity->glyph_ns[token.at.column] = time_ns;
    if (!wl_row_is_background(activity, cursor.row))
        activity->own_cursor = cursor;
    if (cursor.row != activity->watched_row)
        return;
    activity->watched_column = cursor.column;
    if (token.kind == WL_TOKEN_MOVE && cursor.column > 0 && strchr("HfG", byte) != NULL)
        activity->placed_ns = time_ns;
}

void wl_activity_compare_rows(struct wl_activity *activity, bool unasked)
{
    const struct wl_cell *cell = wl_screen_cells(activity->screen);
    const uint16_t columns = wl_screen_columns(activity->screen);
    for (uint16_t y = 0; y < wl_screen_rows(activity->screen); y++) {
        struct wl_row_activity *row = &activity->rows[y];
        uint32_t hash = 0;
        for (uint16_t x = 0; x < columns; x++, cell++)
            hash = hash * 31 + cell->code;
        if (unasked && hash != row->hash) {
            row->changed_before_ns = row->changed_ns;
            row->changed_ns = activity->drawn_ns;
        }
        row->hash = hash;
    }
}

bool wl_row_is_background(const struct wl_activity *activity, int row)
{
    const int64_t changed_ns = activity->rows[row].changed_before_ns;
    return changed_ns != 0 && activity->drawn_ns - changed_ns < CHANGE_MEMORY_NS;
}

unsigned wl_rows_written_since(const struct wl_activity *activity, int64_t since_ns)
{
    unsigned count = 0;
    for (size_t y = 0; y < WL_COUNT(activity->rows); y++)
        count += activity->rows[y].written_ns > since_ns ? 1 : 0;
    return count;
}

uint16_t wl_rows_in_use(const struct wl_activity *activity)
{
    uint16_t rows = wl_screen_rows(activity->screen);
    while (rows > 0 && activity->rows[rows - 1].written_ns == 0)
        rows--;
    return rows;
}

bool wl_repainted_since(const struct wl_activity *activity, int64_t since_ns)
{
    if (activity->wiped_ns > since_ns)
        return activity->addressed_ns >= activity->wiped_ns ||
               wl_rows_written_since(activity, activity->wiped_ns - 1) >
                   wl_rows_in_use(activity) / 2U;
    return activity->addressed_ns > since_ns &&
           wl_rows_written_since(activity, since_ns) > wl_screen_rows(activity->screen) / 2U;
}

bool wl_draws_outside(const struct wl_activity *activity)
{
    return activity->moves_outside >= MOVES_TO_BELIEVE;
}

void wl_activity_forget_first_paint(struct wl_activity *activity)
{
    for (size_t y = 0; y < WL_COUNT(activity->rows); y++) {
        struct wl_row_activity *row = &activity->rows[y];
        const bool goes_on =
            activity->drawn_ns - row->unasked_ns < RESTLESS_NS && activity->is_restless;
        if (!goes_on)
            row->unasked_ns = row->changed_ns = row->changed_before_ns = 0;
    }
}
