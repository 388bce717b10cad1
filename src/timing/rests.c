#include "rests.h"

bool wl_piece_acts(const struct wl_piece *piece)
{
    return piece->draws || piece->moves_cursor || piece->kind == WL_PIECE_MOVE;
}

/* The first piece after this one that draws, moves, or follows a pause. */
static size_t next_action(const struct wl_transcript *transcript, size_t index)
{
    do
        index++;
    while (index < transcript->piece_count && !transcript->pieces[index].starts_burst &&
           !wl_piece_acts(&transcript->pieces[index]));
    return index;
}

/* The cursor is only passing by if
 * it is hidden, if something is drawn there next, or if a line feed follows its carriage return. */
bool wl_cursor_rests(const struct wl_transcript *transcript, size_t index, bool shows_cursor)
{
    const struct wl_piece *piece = &transcript->pieces[index];
    const size_t next = next_action(transcript, index);
    bool is_seen = false;
    bool has_appeared = false;
    for (size_t i = index; i < next; i++) {
        const struct wl_piece *later = &transcript->pieces[i];
        const bool is_seen_now = !later->held && later->shows_cursor == shows_cursor;
        has_appeared |= is_seen_now && !is_seen && i > index;
        is_seen |= is_seen_now;
    }
    if (!is_seen || has_appeared || next == transcript->piece_count ||
        transcript->pieces[next].starts_burst)
        return is_seen;
    const struct wl_piece *action = &transcript->pieces[next];
    const bool is_new_line = piece->to - piece->from == 1 && action->to - action->from == 1 &&
                             piece->cursor.column == 0 && action->cursor.row > piece->cursor.row;
    return !action->draws && !is_new_line;
}

uint64_t wl_end_of_rest(const struct wl_transcript *transcript, uint64_t byte)
{
    const size_t next = next_action(transcript, wl_piece_of_byte(transcript, byte));
    return next < transcript->piece_count ? transcript->pieces[next].from : transcript->to;
}
