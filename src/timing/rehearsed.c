#include "rehearsed.h"

#include <string.h>

#include "wirelag/timing/state.h"

/* A row's hash is a sum over its cells, so that a change of one cell can be added or taken back. */
struct sums {
    uint32_t rows[WL_SCREEN_MAX_ROWS];
    uint16_t row_count;
    uint16_t columns;
    const struct wl_screen_state *like; /* which says how the caret is painted */
};

static uint32_t scramble(uint32_t value)
{
    value = (value ^ value >> 16) * UINT32_C(0x45d9f3b);
    return (value ^ value >> 16) * UINT32_C(0x45d9f3b);
}

static uint32_t hash_of_cell(const struct sums *sums, uint32_t column, struct wl_look look)
{
    const bool is_caret =
        sums->like->paints_caret && (look.style & WL_STYLE_PAPER) == sums->like->caret_paper;
    /* The last column may hold a scroll bar. */
    return column + 1 < sums->columns ? scramble(look.code << 9 | column << 1 | is_caret) : 0;
}

static struct sums sums_of(struct wl_screen *screen, const struct wl_screen_state *like)
{
    struct sums sums = {.like = like};
    sums.row_count = wl_screen_rows(screen);
    sums.columns = wl_screen_columns(screen);
    const struct wl_cell *cells = wl_screen_cells(screen);
    for (uint16_t y = 0; y < sums.row_count; y++)
        for (uint16_t x = 0; x < sums.columns; x++, cells++)
            sums.rows[y] += hash_of_cell(&sums, x, (struct wl_look){cells->code, cells->style});
    return sums;
}

static uint32_t text_hash(const struct sums *sums, const struct wl_screen_state *state)
{
    uint32_t hash = 0;
    for (unsigned y = 0; y < sums->row_count; y++)
        if ((state->rows[y / 64] >> y % 64 & 1U) != 0)
            hash = scramble(hash + sums->rows[y]);
    return hash;
}

static uint32_t lines_hash(const struct sums *sums, int row, int beside)
{
    const bool has_both = row + beside >= 0 && row + beside < sums->row_count;
    return scramble(sums->rows[row]) + (has_both ? sums->rows[row + beside] : 0);
}

static bool matches(const struct sums *sums, struct wl_position cursor,
                    const struct wl_screen_state *state)
{
    if (state->paints_caret)
        return text_hash(sums, state) == state->text_hash;
    if (cursor.column != state->cursor_column)
        return false;
    if (state->beside != 0 && lines_hash(sums, cursor.row, state->beside) == state->lines_hash)
        return true;
    return cursor.row == state->cursor_row && text_hash(sums, state) == state->text_hash;
}

void wl_state_take(struct wl_screen_state *state, struct wl_screen *screen)
{
    const struct sums sums = sums_of(screen, state);
    const struct wl_position cursor = wl_screen_cursor(screen);
    state->text_hash = text_hash(&sums, state);
    state->lines_hash = lines_hash(&sums, cursor.row, state->beside);
    state->cursor_row = (uint8_t)cursor.row;
    state->cursor_column = cursor.column;
    state->shows_cursor = wl_screen_shows_cursor(screen);
}

bool wl_state_shows(const struct wl_screen_state *state, struct wl_screen *screen)
{
    const struct sums sums = sums_of(screen, state);
    return matches(&sums, wl_screen_cursor(screen), state);
}

/* What a piece's marks add to the sums, times `sign`. */
static void add_piece(struct sums *sums, const struct wl_transcript *transcript, size_t index,
                      uint32_t sign)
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

/* As they were before that piece. */
static struct sums sums_before(const struct wl_transcript *transcript, size_t piece,
                               const struct wl_screen_state *like)
{
    struct sums sums = sums_of(transcript->screen, like);
    for (size_t i = piece; i < transcript->piece_count; i++)
        add_piece(&sums, transcript, i, UINT32_MAX);
    return sums;
}

static bool acts(const struct wl_piece *piece)
{
    return piece->draws || piece->moves_cursor || piece->kind == WL_PIECE_MOVE;
}

/* The first piece after this one that draws, moves, or follows a pause. */
static size_t next_action(const struct wl_transcript *transcript, size_t index)
{
    do
        index++;
    while (index < transcript->piece_count && !transcript->pieces[index].starts_burst &&
           !acts(&transcript->pieces[index]));
    return index;
}

/* Whether a person would see the cursor stand where this piece leaves it. It is only passing by if
 * it is hidden, if something is drawn there next, or if a line feed follows its carriage return. */
static bool rests(const struct wl_transcript *transcript, size_t index, bool shows_cursor)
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

uint64_t wl_rehearsed_first_byte(const struct wl_transcript *transcript,
                                 const struct wl_entry *keys, size_t count, uint64_t from,
                                 uint64_t to)
{
    if (keys[0].note.effect.kind != WL_EFFECT_STATE)
        return WL_NO_BYTE;
    const size_t first = wl_piece_of_byte(transcript, from);
    struct sums sums = sums_before(transcript, first, &keys[0].note.effect.state);
    size_t sent = 1;
    for (size_t i = first; i < transcript->piece_count && transcript->pieces[i].to <= to; i++) {
        const struct wl_piece *piece = &transcript->pieces[i];
        add_piece(&sums, transcript, i, 1);
        while (sent < count && keys[sent].has_fate &&
               keys[sent].note.effect.kind == WL_EFFECT_STATE &&
               wl_first_byte_after(transcript, &keys[sent]) < piece->to)
            sent++;
        if (!acts(piece) ||
            !(sums.like->paints_caret || rests(transcript, i, sums.like->shows_cursor)))
            continue;
        for (size_t k = 0; k < sent; k++)
            if (matches(&sums, piece->cursor, &keys[k].note.effect.state))
                return piece->to - 1;
    }
    return WL_NO_BYTE;
}

struct rest {
    struct sums sums;
    struct wl_position cursor;
};

enum { MATCHING_ROWS_MIN = 4 }; /* fewer may be blank lines and status rows */

/* How far the text has moved down the screen: as far as makes the most rows match. False if it has
 * leapt so far that too few do. */
static bool find_scroll(const struct sums *before, const struct sums *after, int *best)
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
    struct rest last = {sums_before(transcript, first, &state),
                        first > 0 ? transcript->pieces[first - 1].cursor
                                  : transcript->cursor_at_start};
    struct rest now = last;
    for (size_t i = first; i < transcript->piece_count && transcript->pieces[i].to <= to; i++) {
        const struct wl_piece *piece = &transcript->pieces[i];
        add_piece(&now.sums, transcript, i, 1);
        now.cursor = piece->cursor;
        if (piece->draws || !acts(piece) || !rests(transcript, i, state.shows_cursor))
            continue;
        const int steps = keys_between(&last, &now, tally);
        if (steps < 0)
            return false;
        const size_t end = tally->shown + (size_t)steps;
        if (steps == 0 || end > count ||
            wl_first_byte_after(transcript, &keys[end - 1]) >= piece->to)
            continue;
        state.text_hash = text_hash(&now.sums, &state);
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

uint64_t wl_end_of_rest(const struct wl_transcript *transcript, uint64_t byte)
{
    const size_t next = next_action(transcript, wl_piece_of_byte(transcript, byte));
    return next < transcript->piece_count ? transcript->pieces[next].from : transcript->to;
}
