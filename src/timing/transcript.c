#include "transcript.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* Past this a flood is forgotten. It is six seconds at 3 Mbaud, and takes about 100 MB. */
enum { KEPT_BYTES_MAX = 1 << 21 };

enum { CODE_OF_TEXT = 1, CODE_OF_MOVE = 2 };

static size_t cell_count(const struct wl_transcript *transcript)
{
    return (size_t)wl_screen_columns(transcript->screen) * wl_screen_rows(transcript->screen);
}

static void take_looks(struct wl_transcript *transcript)
{
    const struct wl_cell *cells = wl_screen_cells(transcript->screen);
    for (size_t i = 0; i < cell_count(transcript); i++)
        transcript->looks[i] = (struct wl_look){cells[i].code, cells[i].style};
}

bool wl_transcript_init(struct wl_transcript *transcript, uint16_t columns, uint16_t rows,
                        bool has_screen)
{
    *transcript = (struct wl_transcript){
        .screen = wl_screen_new(columns, rows),
        .looks = calloc((size_t)columns * rows, sizeof(struct wl_look)),
        .has_screen = has_screen,
    };
    if (transcript->screen == NULL || transcript->looks == NULL)
        return false;
    take_looks(transcript);
    return true;
}

void wl_transcript_free(struct wl_transcript *transcript)
{
    wl_screen_free(transcript->screen);
    free(transcript->looks);
    free(transcript->times_ns);
    free(transcript->pieces);
    free(transcript->marks);
}

/* Returns the array, which is the old one if there is no memory for a larger. */
static void *with_room(void *items, size_t *capacity, size_t count, size_t item_size)
{
    void *grown = count > *capacity ? realloc(items, 2 * count * item_size) : NULL;
    if (grown == NULL)
        return items;
    *capacity = 2 * count;
    return grown;
}

/* Room for one more byte and all that it may do. */
static bool make_room(struct wl_transcript *transcript)
{
    const size_t bytes = (size_t)(transcript->to - transcript->from) + 1;
    const size_t pieces = transcript->piece_count + 1;
    const size_t marks = transcript->mark_count + cell_count(transcript);
    if (bytes > KEPT_BYTES_MAX || transcript->mark_count > KEPT_BYTES_MAX)
        return false;
    transcript->times_ns =
        with_room(transcript->times_ns, &transcript->time_capacity, bytes, sizeof(int64_t));
    transcript->pieces =
        with_room(transcript->pieces, &transcript->piece_capacity, pieces, sizeof(struct wl_piece));
    transcript->marks =
        with_room(transcript->marks, &transcript->mark_capacity, marks, sizeof(struct wl_mark));
    return bytes <= transcript->time_capacity && pieces <= transcript->piece_capacity &&
           marks <= transcript->mark_capacity;
}

static void start_afresh(struct wl_transcript *transcript, uint64_t offset)
{
    transcript->from = transcript->to = transcript->token_from = offset;
    transcript->piece_count = transcript->mark_count = transcript->styled_marks = 0;
    take_looks(transcript);
}

void wl_transcript_complete(struct wl_transcript *transcript)
{
    if (transcript->styled_marks == transcript->mark_count)
        return;
    const struct wl_cell *cells = wl_screen_cells(transcript->screen);
    size_t piece = transcript->piece_count - 1;
    for (size_t i = transcript->mark_count; i-- > transcript->styled_marks;) {
        struct wl_mark *mark = &transcript->marks[i];
        while (transcript->pieces[piece].first_mark > i)
            piece--;
        mark->after.style = transcript->looks[mark->cell].style = cells[mark->cell].style;
        transcript->pieces[piece].changes_cells |= wl_mark_changes(mark);
    }
    transcript->styled_marks = transcript->mark_count;
}

static void add_mark(struct wl_transcript *transcript, size_t cell, struct wl_look after)
{
    struct wl_piece *piece = &transcript->pieces[transcript->piece_count - 1];
    struct wl_mark *mark = &transcript->marks[transcript->mark_count++];
    *mark = (struct wl_mark){transcript->to - 1, (uint32_t)cell, transcript->looks[cell], after};
    transcript->looks[cell] = after;
    piece->mark_count++;
    piece->changes_cells |= wl_mark_changes(mark);
}

static void mark_all_changes(struct wl_transcript *transcript)
{
    const struct wl_cell *cells = wl_screen_cells(transcript->screen);
    const size_t count = cell_count(transcript);
    for (size_t i = 0; i < count; i++) {
        const struct wl_look look = transcript->looks[i];
        if (look.code != cells[i].code || look.style != cells[i].style)
            add_mark(transcript, i, (struct wl_look){cells[i].code, cells[i].style});
    }
    transcript->styled_marks = transcript->mark_count;
}

static bool continues_text(const struct wl_transcript *transcript, struct wl_token token)
{
    return token.kind == WL_TOKEN_GLYPH && !transcript->token_starts_burst &&
           transcript->piece_count > 0 &&
           transcript->pieces[transcript->piece_count - 1].kind == WL_PIECE_TEXT;
}

static struct wl_piece new_piece(const struct wl_transcript *transcript, struct wl_token token)
{
    struct wl_piece piece = {
        .from = transcript->token_from,
        .first_mark = transcript->mark_count,
        .kind = WL_PIECE_OTHER,
        .code = token.code,
        .starts_burst = transcript->token_starts_burst,
    };
    if (token.kind == WL_TOKEN_GLYPH) {
        piece.kind = WL_PIECE_TEXT;
        piece.code = CODE_OF_TEXT;
    } else if (token.kind == WL_TOKEN_MOVE) {
        piece.kind = WL_PIECE_MOVE;
        piece.code = CODE_OF_MOVE;
    }
    return piece;
}

static void add_token(struct wl_transcript *transcript, struct wl_token token,
                      struct wl_position cursor_before)
{
    if (!continues_text(transcript, token))
        transcript->pieces[transcript->piece_count++] = new_piece(transcript, token);
    struct wl_piece *piece = &transcript->pieces[transcript->piece_count - 1];
    piece->to = transcript->token_from = transcript->to;
    piece->cursor = wl_screen_cursor(transcript->screen);
    piece->moves_cursor |=
        piece->cursor.row != cursor_before.row || piece->cursor.column != cursor_before.column;
    piece->draws = token.kind == WL_TOKEN_GLYPH || (token.edits && token.kind != WL_TOKEN_MOVE);
    piece->shows_cursor = wl_screen_shows_cursor(transcript->screen);
    piece->held = wl_screen_held(transcript->screen);
    transcript->token_starts_burst = false;

    if (!transcript->has_screen) {
        /* Only its words tell one message from another. */
        const bool in_word = token.kind == WL_TOKEN_GLYPH && token.code >= 'A';
        piece->code = in_word ? piece->code * 31 + token.code : piece->code;
    } else if (token.edits) {
        mark_all_changes(transcript);
    } else if (token.kind == WL_TOKEN_GLYPH) {
        const size_t cell =
            (size_t)token.at.row * wl_screen_columns(transcript->screen) + token.at.column;
        add_mark(transcript, cell, (struct wl_look){token.code, transcript->looks[cell].style});
    }
}

static bool add_bytes(struct wl_transcript *transcript, const struct wl_event *event)
{
    struct wl_screen *screen = transcript->screen;
    bool whole = event->drawn.from == transcript->to;
    if (!whole)
        start_afresh(transcript, event->drawn.from);
    /* A pause within a sequence or a synchronized frame parts nothing. */
    transcript->token_starts_burst |=
        event->drawn.starts_burst && !wl_screen_mid_sequence(screen) && !wl_screen_held(screen);
    for (size_t i = 0; i < event->value_len; i++) {
        const uint8_t byte = (uint8_t)event->value[i];
        if (!make_room(transcript)) {
            wl_screen_step(screen, byte);
            start_afresh(transcript, transcript->to + 1);
            whole = false;
            continue;
        }
        /* What follows a run of text may erase or scroll it, so its styles are fetched first. */
        if (byte < ' ')
            wl_transcript_complete(transcript);
        const struct wl_position cursor = wl_screen_cursor(screen);
        transcript->times_ns[transcript->to++ - transcript->from] = event->time_ns;
        const struct wl_token token = wl_screen_step(screen, byte);
        if (token.kind != WL_TOKEN_NONE)
            add_token(transcript, token, cursor);
    }
    return whole;
}

bool wl_transcript_add(struct wl_transcript *transcript, const struct wl_event *event)
{
    const enum wl_drawn_kind kind = event->drawn.kind;
    if (kind == WL_DRAWN_BYTES)
        return add_bytes(transcript, event);
    if (kind == WL_DRAWN_PRINTED || kind == WL_DRAWN_STAGES)
        return true;
    wl_transcript_complete(transcript);
    if (kind == WL_DRAWN_AMENDED)
        wl_screen_feed(transcript->screen, (const uint8_t *)event->value, event->value_len);
    else if (kind == WL_DRAWN_CLEAR)
        wl_screen_clear(transcript->screen);
    else
        wl_screen_recover(transcript->screen, kind == WL_DRAWN_RECOVER_ALL);
    take_looks(transcript);
    return true;
}

void wl_transcript_trim(struct wl_transcript *transcript, size_t piece)
{
    assert(piece <= transcript->piece_count);
    if (piece == 0)
        return;
    wl_transcript_complete(transcript);
    const struct wl_piece last = transcript->pieces[piece - 1];
    const size_t marks = last.first_mark + last.mark_count;
    memmove(transcript->times_ns, transcript->times_ns + (last.to - transcript->from),
            (size_t)(transcript->to - last.to) * sizeof transcript->times_ns[0]);
    transcript->from = last.to;
    transcript->cursor_at_start = last.cursor;
    transcript->piece_count -= piece;
    memmove(transcript->pieces, transcript->pieces + piece,
            transcript->piece_count * sizeof transcript->pieces[0]);
    transcript->styled_marks = transcript->mark_count -= marks;
    memmove(transcript->marks, transcript->marks + marks,
            transcript->mark_count * sizeof transcript->marks[0]);
    for (size_t i = 0; i < transcript->piece_count; i++)
        transcript->pieces[i].first_mark -= marks;
}

int64_t wl_byte_time_ns(const struct wl_transcript *transcript, uint64_t byte)
{
    assert(byte >= transcript->from && byte < transcript->to);
    return transcript->times_ns[byte - transcript->from];
}

uint64_t wl_byte_at_time(const struct wl_transcript *transcript, int64_t time_ns)
{
    uint64_t low = transcript->from;
    uint64_t high = transcript->to;
    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;
        if (wl_byte_time_ns(transcript, middle) < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t wl_piece_of_byte(const struct wl_transcript *transcript, uint64_t byte)
{
    size_t low = 0;
    size_t high = transcript->piece_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (transcript->pieces[middle].to <= byte)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t wl_burst_start(const struct wl_transcript *transcript, size_t piece)
{
    while (piece > 0 && piece < transcript->piece_count && !transcript->pieces[piece].starts_burst)
        piece--;
    return piece;
}

size_t wl_burst_end(const struct wl_transcript *transcript, size_t piece)
{
    size_t end = piece + 1;
    while (end < transcript->piece_count && !transcript->pieces[end].starts_burst)
        end++;
    return end;
}

bool wl_shape_take(const struct wl_transcript *transcript, size_t from, size_t to,
                   struct wl_shape *shape)
{
    shape->len = to - from <= WL_SHAPE_PIECES ? to - from : 0;
    for (size_t i = 0; i < shape->len; i++)
        shape->codes[i] = transcript->pieces[from + i].code;
    return shape->len == to - from;
}

size_t wl_shape_match(const struct wl_transcript *transcript, size_t from,
                      const struct wl_shape *shape, bool may_be_cut)
{
    size_t at = from;
    for (size_t i = 0; i < shape->len; i++, at++) {
        if (at == transcript->piece_count)
            return may_be_cut ? at - from : 0;
        if (transcript->pieces[at].code != shape->codes[i])
            return 0;
    }
    return at - from;
}
