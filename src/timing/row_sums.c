#include "row_sums.h"

static uint32_t scramble(uint32_t value)
{
    value = (value ^ value >> 16) * UINT32_C(0x45d9f3b);
    return (value ^ value >> 16) * UINT32_C(0x45d9f3b);
}

static uint32_t hash_of_cell(const struct wl_row_sums *sums, uint32_t column, struct wl_look look)
{
    const bool is_caret =
        sums->like->paints_caret && (look.style & WL_STYLE_PAPER) == sums->like->caret_paper;
    /* The last column may hold a scroll bar. */
    return column + 1 < sums->columns ? scramble(look.code << 9 | column << 1 | is_caret) : 0;
}

static struct wl_row_sums sums_of(struct wl_screen *screen, const struct wl_screen_state *like)
{
    struct wl_row_sums sums = {.like = like};
    sums.row_count = wl_screen_rows(screen);
    sums.columns = wl_screen_columns(screen);
    const struct wl_cell *cells = wl_screen_cells(screen);
    for (uint16_t y = 0; y < sums.row_count; y++)
        for (uint16_t x = 0; x < sums.columns; x++, cells++)
            sums.rows[y] += hash_of_cell(&sums, x, (struct wl_look){cells->code, cells->style});
    return sums;
}

uint32_t wl_sums_text_hash(const struct wl_row_sums *sums, const struct wl_screen_state *state)
{
    uint32_t hash = 0;
    for (unsigned y = 0; y < sums->row_count; y++)
        if ((state->rows[y / 64] >> y % 64 & 1U) != 0)
            hash = scramble(hash + sums->rows[y]);
    return hash;
}

static uint32_t lines_hash(const struct wl_row_sums *sums, int row, int beside)
{
    const bool has_both = row + beside >= 0 && row + beside < sums->row_count;
    return scramble(sums->rows[row]) + (has_both ? sums->rows[row + beside] : 0);
}

bool wl_sums_match(const struct wl_row_sums *sums, struct wl_position cursor,
                   const struct wl_screen_state *state)
{
    if (state->paints_caret)
        return wl_sums_text_hash(sums, state) == state->text_hash;
    if (cursor.column != state->cursor_column)
        return false;
    if (state->beside != 0 && lines_hash(sums, cursor.row, state->beside) == state->lines_hash)
        return true;
    return cursor.row == state->cursor_row && wl_sums_text_hash(sums, state) == state->text_hash;
}

void wl_state_take(struct wl_screen_state *state, struct wl_screen *screen)
{
    const struct wl_row_sums sums = sums_of(screen, state);
    const struct wl_position cursor = wl_screen_cursor(screen);
    state->text_hash = wl_sums_text_hash(&sums, state);
    state->lines_hash = lines_hash(&sums, cursor.row, state->beside);
    state->cursor_row = (uint8_t)cursor.row;
    state->cursor_column = cursor.column;
    state->shows_cursor = wl_screen_shows_cursor(screen);
}

bool wl_state_shows(const struct wl_screen_state *state, struct wl_screen *screen)
{
    const struct wl_row_sums sums = sums_of(screen, state);
    return wl_sums_match(&sums, wl_screen_cursor(screen), state);
}

/* What a piece's marks add to the sums, times `sign`. */
static void add_marks(struct wl_row_sums *sums, const struct wl_transcript *transcript,
                      size_t index, uint32_t sign)
{
    const struct wl_piece *piece = &transcript->pieces[index];
    const struct wl_mark *mark = transcript->marks + piece->first_mark;
    const uint32_t columns = wl_screen_columns(transcript->screen);
    for (uint32_t i = 0; i < piece->mark_count; i++, mark++) {
        const uint32_t column = mark->cell % columns;
        sums->rows[mark->cell / columns] += sign * (hash_of_cell(sums, column, mark->after) -
                                                    hash_of_cell(sums, column, mark->before));
    }
}

void wl_sums_add_piece(struct wl_row_sums *sums, const struct wl_transcript *transcript,
                       size_t index)
{
    add_marks(sums, transcript, index, 1);
}

struct wl_row_sums wl_sums_before(const struct wl_transcript *transcript, size_t piece,
                                  const struct wl_screen_state *like)
{
    struct wl_row_sums sums = sums_of(transcript->screen, like);
    for (size_t i = piece; i < transcript->piece_count; i++)
        add_marks(&sums, transcript, i, UINT32_MAX);
    return sums;
}
