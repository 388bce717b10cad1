#include "held_arrow.h"

#include <string.h>

#include "rests.h"
#include "row_sums.h"

struct rest {
    struct wl_row_sums sums;
    struct wl_position cursor;
};

enum { MATCHING_ROWS_MIN = 4 }; /* fewer may be blank lines and status rows */

/* How far the text has moved down the screen: as far as makes the most rows match. False if it has
 * leapt so far that too few do. */
static bool find_scroll(const struct wl_row_sums *before, const struct wl_row_sums *after,
                        int *best)
{
    const int rows = before->row_count;
    int best_count = -1;
    for (int i = 0; i < 2 * rows - 1; i++) {
        const int shift = i % 2 == 0 ? i / 2 : -(i + 1) / 2;
        int count = 0;
        for (int y = shift > 0 ? shift : 0; y < rows && y - shift < rows; y++)
            count += after->rows[y] == before->rows[y - shift];
        *best = count > best_count ? shift : *best;
        best_count = count > best_count ? count : best_count;
    }
    return best_count >= MATCHING_ROWS_MIN || 2 * best_count > rows;
}

/* A walk through the rests of a run of keys. */
struct tally {
    size_t leap_keys; /* what a leap is taken to be worth */
    bool gives_states;
    size_t shown;
    unsigned leaps;
    int way;
};

/* The keys that it takes to go along a column or along a line; 0 for any other way, on which the
 * cursor is only passing. Negative against the way so far. */
static int keys_between(const struct rest *before, const struct rest *after, struct tally *tally)
{
    int scroll = 0;
    const int columns = after->cursor.column - before->cursor.column;
    if (!find_scroll(&before->sums, &after->sums, &scroll)) {
        tally->leaps += columns == 0;
        return columns == 0 ? (int)tally->leap_keys : 0;
    }
    const int lines = after->cursor.row - before->cursor.row - scroll;
    const int steps = lines != 0 && columns != 0 ? 0 : lines + columns;
    tally->way = tally->way != 0 ? tally->way : steps;
    return tally->way > 0 ? steps : -steps;
}

/* Returns false if the cursor has turned back. */
static bool count_rests(const struct wl_transcript *transcript, struct wl_entry *keys, size_t count,
                        uint64_t from, uint64_t to, struct tally *tally)
{
    const size_t first = wl_piece_of_byte(transcript, from);
    struct wl_screen_state state = {{UINT64_MAX, UINT64_MAX},
                                    .shows_cursor = wl_screen_shows_cursor(transcript->screen)};
    struct rest last = {wl_sums_before(transcript, first, &state),
                        first > 0 ? transcript->pieces[first - 1].cursor
                                  : transcript->cursor_at_start};
    struct rest now = last;
    for (size_t i = first; i < transcript->piece_count && transcript->pieces[i].to <= to; i++) {
        const struct wl_piece *piece = &transcript->pieces[i];
        wl_sums_add_piece(&now.sums, transcript, i);
        now.cursor = piece->cursor;
        if (piece->draws || !wl_piece_acts(piece) ||
            !wl_cursor_rests(transcript, i, state.shows_cursor))
            continue;
        const int steps = keys_between(&last, &now, tally);
        if (steps < 0)
            return false;
        const size_t end = tally->shown + (size_t)steps;
        if (steps == 0 || end > count ||
            wl_first_byte_after(transcript, &keys[end - 1]) >= piece->to)
            continue;
        state.text_hash = wl_sums_text_hash(&now.sums, &state);
        state.cursor_row = (uint8_t)now.cursor.row;
        state.cursor_column = now.cursor.column;
        for (size_t k = tally->shown; tally->gives_states && k < end; k++)
            keys[k].note.effect =
                (struct wl_effect){WL_EFFECT_STATE, .row = state.cursor_row, .state = state};
        tally->shown = end;
        last = now;
    }
    return true;
}

/* One leap is worth the keys that the other steps leave over. */
void wl_rehearse_in_hindsight(const struct wl_transcript *transcript, struct wl_entry *keys,
                              size_t count, uint64_t from, uint64_t to)
{
    const bool is_arrow =
        keys[0].len == 3 && keys[0].bytes[0] == '\033' && strchr("ABCD", keys[0].bytes[2]) != NULL;
    for (size_t i = 0; i < count; i++)
        if (!is_arrow || keys[i].len != keys[0].len ||
            memcmp(keys[i].bytes, keys[0].bytes, keys[0].len) != 0)
            return;
    struct tally first = {.leap_keys = 1};
    if (!count_rests(transcript, keys, count, from, to, &first) || first.leaps > 1)
        return;
    struct tally second = {.leap_keys = 1 + count - first.shown};
    if (count_rests(transcript, keys, count, from, to, &second) && second.shown == count)
        count_rests(transcript, keys, count, from, to,
                    &(struct tally){second.leap_keys, .gives_states = true});
}
