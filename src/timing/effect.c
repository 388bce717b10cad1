#include "effect.h"

enum { WRAP_CELLS_MAX = 16 };

static const struct wl_mark *first_mark_from(const struct wl_transcript *transcript, uint64_t byte)
{
    const size_t piece = wl_piece_of_byte(transcript, byte);
    const struct wl_mark *const end = transcript->marks + transcript->mark_count;
    const struct wl_mark *mark = piece < transcript->piece_count
                                     ? transcript->marks + transcript->pieces[piece].first_mark
                                     : end;
    while (mark < end && mark->byte < byte)
        mark++;
    return mark;
}

/* Whether the mark is so many cells to the right of the effect's, on either of its rows. */
static bool is_at(const struct wl_transcript *transcript, const struct wl_effect *effect,
                  const struct wl_mark *mark, int offset)
{
    const uint32_t columns = wl_screen_columns(transcript->screen);
    const uint32_t row = mark->cell / columns;
    return (int)(mark->cell % columns) == effect->column + offset &&
           (row == effect->row || row == effect->last_row);
}

static bool shows_typed_letter(const struct wl_effect *effect, struct wl_look look)
{
    return look.code == effect->letter &&
           !(effect->has_suggestions && look.style == effect->suggestion_style);
}

static uint64_t find_letter(const struct wl_transcript *transcript, const struct wl_effect *effect,
                            uint64_t from, uint64_t to)
{
    const struct wl_mark *const end = transcript->marks + transcript->mark_count;
    for (const struct wl_mark *mark = first_mark_from(transcript, from);
         mark < end && mark->byte < to; mark++)
        if (is_at(transcript, effect, mark, 0) && shows_typed_letter(effect, mark->after))
            return mark->byte;
    return WL_NO_BYTE;
}

/* What stood in a cell just before that mark. */
static uint32_t code_before(const struct wl_transcript *transcript, const struct wl_mark *mark,
                            uint32_t cell)
{
    for (; mark < transcript->marks + transcript->mark_count; mark++)
        if (mark->cell == cell)
            return mark->before.code;
    return transcript->looks[cell].code;
}

/* Between the rows of a wrapped line there may be blanks, marks and line numbers. */
static uint32_t letter_before(const struct wl_transcript *transcript, const struct wl_mark *mark)
{
    for (uint32_t cell = mark->cell; cell-- > 0 && mark->cell - cell <= WRAP_CELLS_MAX;) {
        const uint32_t code = code_before(transcript, mark, cell);
        if (code >= 'a' && code <= 'z')
            return code;
    }
    return 0;
}

static uint64_t find_appended(const struct wl_transcript *transcript,
                              const struct wl_effect *effect, uint64_t from, uint64_t to)
{
    const struct wl_mark *const end = transcript->marks + transcript->mark_count;
    const uint32_t first_cell = (uint32_t)effect->row * wl_screen_columns(transcript->screen);
    for (const struct wl_mark *mark = first_mark_from(transcript, from);
         mark < end && mark->byte < to; mark++)
        if (mark->after.code == effect->letter && mark->cell >= first_cell &&
            letter_before(transcript, mark) == effect->left)
            return mark->byte;
    return WL_NO_BYTE;
}

/* An editor that wipes the row has erased the letter only once it has drawn the rest again. */
static uint64_t find_erase(const struct wl_transcript *transcript, const struct wl_effect *effect,
                           uint64_t from, uint64_t to)
{
    const struct wl_mark *const end = transcript->marks + transcript->mark_count;
    bool has_letter = true;
    bool has_left = true;
    for (const struct wl_mark *mark = first_mark_from(transcript, from);
         mark < end && mark->byte < to; mark++) {
        if (is_at(transcript, effect, mark, 0))
            has_letter = shows_typed_letter(effect, mark->after);
        if (is_at(transcript, effect, mark, -1))
            has_left = effect->left == 0 || mark->after.code == effect->left;
        const bool is_last_of_byte = mark + 1 == end || mark[1].byte != mark->byte;
        if (is_last_of_byte && has_left && !has_letter)
            return mark->byte;
    }
    return WL_NO_BYTE;
}

static uint64_t find_asked(const struct wl_transcript *transcript, bool must_draw, uint64_t from,
                           uint64_t to)
{
    uint64_t moved = WL_NO_BYTE;
    for (size_t i = wl_piece_of_byte(transcript, from);
         i < transcript->piece_count && transcript->pieces[i].from < to; i++) {
        const struct wl_piece *piece = &transcript->pieces[i];
        const uint64_t byte = piece->from > from ? piece->from : from;
        if (piece->unasked)
            continue;
        if (!must_draw || piece->changes_cells)
            return byte;
        if (piece->moves_cursor && moved == WL_NO_BYTE)
            moved = byte;
    }
    return moved;
}

uint64_t wl_effect_first_byte(const struct wl_transcript *transcript,
                              const struct wl_effect *effect, uint64_t from, uint64_t to)
{
    switch (effect->kind) {
    case WL_EFFECT_LETTER:
        return find_letter(transcript, effect, from, to);
    case WL_EFFECT_APPEND:
        return find_appended(transcript, effect, from, to);
    case WL_EFFECT_ERASE:
        return find_erase(transcript, effect, from, to);
    case WL_EFFECT_CHANGE:
    case WL_EFFECT_ANSWER:
        return find_asked(transcript, effect->kind == WL_EFFECT_CHANGE, from, to);
    default:
        return WL_NO_BYTE;
    }
}

uint32_t wl_cells_changed(const struct wl_transcript *transcript, int row, uint64_t from,
                          uint64_t to)
{
    /* Each change is added in and each old look taken out, so a cell that is back as it was sums to
     * nothing. */
    uint32_t sums[WL_SCREEN_MAX_COLUMNS * WL_SCREEN_MAX_ROWS];
    const uint32_t columns = wl_screen_columns(transcript->screen);
    const uint32_t first = row == WL_ALL_ROWS ? 0 : (uint32_t)row * columns;
    const uint32_t end =
        first + columns * (row == WL_ALL_ROWS ? wl_screen_rows(transcript->screen) : 1);
    for (uint32_t cell = first; cell < end; cell++)
        sums[cell] = 0;
    for (size_t i = wl_piece_of_byte(transcript, from);
         i < transcript->piece_count && transcript->pieces[i].from < to; i++) {
        const struct wl_piece *piece = &transcript->pieces[i];
        const struct wl_mark *mark = transcript->marks + piece->first_mark;
        for (uint32_t k = 0; !piece->unasked && k < piece->mark_count; k++, mark++)
            if (mark->cell >= first && mark->cell < end)
                sums[mark->cell] += (mark->after.code - mark->before.code) * UINT32_C(2654435761) +
                                    mark->after.style - mark->before.style;
    }
    uint32_t changed = 0;
    for (uint32_t cell = first; cell < end; cell++)
        changed += sums[cell] != 0 ? 1 : 0;
    return changed;
}

static uint64_t last_change_in(const struct wl_transcript *transcript, const struct wl_piece *piece)
{
    const struct wl_mark *mark = transcript->marks + piece->first_mark + piece->mark_count - 1;
    while (!wl_mark_changes(mark))
        mark--;
    return mark->byte;
}

uint64_t wl_effect_last_byte(const struct wl_transcript *transcript, struct wl_position cursor,
                             uint64_t from, uint64_t to)
{
    uint64_t changed = WL_NO_BYTE;
    uint64_t moved = WL_NO_BYTE;
    struct wl_position arrival = cursor;
    for (size_t i = wl_piece_of_byte(transcript, from);
         i < transcript->piece_count && transcript->pieces[i].from < to; i++) {
        const struct wl_piece *piece = &transcript->pieces[i];
        if (piece->unasked)
            continue;
        if (piece->changes_cells)
            changed = last_change_in(transcript, piece);
        if (piece->moves_cursor) {
            moved = piece->to - 1;
            arrival = piece->cursor;
        }
    }
    const bool has_moved = arrival.row != cursor.row || arrival.column != cursor.column;
    if (has_moved && wl_cells_changed(transcript, cursor.row, from, to) == 0 &&
        wl_cells_changed(transcript, arrival.row, from, to) == 0)
        return changed != WL_NO_BYTE && changed > moved ? changed : moved;
    return has_moved || wl_cells_changed(transcript, WL_ALL_ROWS, from, to) > 0 ? changed
                                                                                : WL_NO_BYTE;
}

uint64_t wl_effect_shown_byte(const struct wl_transcript *transcript, uint64_t byte, uint64_t to)
{
    const size_t first = wl_piece_of_byte(transcript, byte);
    for (size_t i = first; i < transcript->piece_count && transcript->pieces[i].from < to; i++)
        if (!transcript->pieces[i].held)
            return i == first ? byte : transcript->pieces[i].to - 1;
    return WL_NO_BYTE;
}
