/* The board's recent output, played on a screen and kept for looking back: when each byte came, the
 * pieces that the bytes form, and the cells that each piece wrote. Bytes are known by their offset
 * in all that the board has drawn. */
#pragma once

#include "wirelag/model/event.h"
#include "wirelag/screen/screen.h"

#define WL_NO_BYTE UINT64_MAX

enum wl_piece_kind { WL_PIECE_TEXT, WL_PIECE_MOVE, WL_PIECE_OTHER };

/* A run of text, or one control or sequence. */
struct wl_piece {
    uint64_t from;
    uint64_t to;
    size_t first_mark;
    uint32_t mark_count;
    enum wl_piece_kind kind;
    uint32_t code; /* equal for pieces that differ only in their numbers, places or screen text */
    struct wl_position cursor; /* after it */
    bool starts_burst;
    bool moves_cursor;
    bool changes_cells;
    bool draws;        /* it writes or erases where the cursor is, even if that changes nothing */
    bool shows_cursor; /* after it */
    bool held;         /* a terminal still shows the picture from before a synchronized frame */
    bool unasked;      /* set by whoever finds out */
};

struct wl_look {
    uint32_t code;
    uint32_t style;
};

/* A cell that was written, or that changed by an erase or a scroll. */
struct wl_mark {
    uint64_t byte; /* the one that did it */
    uint32_t cell; /* row by row */
    struct wl_look before;
    struct wl_look after;
};

struct wl_transcript {
    struct wl_screen *screen;
    struct wl_look *looks; /* of each cell, as of the last mark */
    bool has_screen;

    uint64_t from; /* the first byte that is kept */
    uint64_t to;
    struct wl_position cursor_at_start;
    int64_t *times_ns;
    size_t time_capacity;
    struct wl_piece *pieces;
    size_t piece_count;
    size_t piece_capacity;
    struct wl_mark *marks;
    size_t mark_count;
    size_t mark_capacity;

    uint64_t token_from; /* the start of the token that is arriving */
    bool token_starts_burst;
    size_t styled_marks; /* the marks of glyphs from here on still lack their style */
};

/* False when out of memory. Free it even then. */
bool wl_transcript_init(struct wl_transcript *transcript, uint16_t columns, uint16_t rows,
                        bool has_screen);
void wl_transcript_free(struct wl_transcript *transcript);

/* Takes a WL_EVENT_DRAWN. False if output is missing from before it, or there was no room: the
 * transcript then starts afresh. */
bool wl_transcript_add(struct wl_transcript *transcript, const struct wl_event *event);

/* Call before reading marks. Fetching styles takes a walk of the screen, so it is put off. */
void wl_transcript_complete(struct wl_transcript *transcript);

/* Forgets the pieces before this one. */
void wl_transcript_trim(struct wl_transcript *transcript, size_t piece);

int64_t wl_byte_time_ns(const struct wl_transcript *transcript, uint64_t byte);

/* The first byte that came at or after this time; `to` if none has. */
uint64_t wl_byte_at_time(const struct wl_transcript *transcript, int64_t time_ns);

/* The index of the piece that holds the byte; `piece_count` if none does yet. */
size_t wl_piece_of_byte(const struct wl_transcript *transcript, uint64_t byte);

/* The first piece of that piece's burst, as far as it is kept; and the one after its last. */
size_t wl_burst_start(const struct wl_transcript *transcript, size_t piece);
size_t wl_burst_end(const struct wl_transcript *transcript, size_t piece);

static inline bool wl_mark_changes(const struct wl_mark *mark)
{
    return mark->before.code != mark->after.code || mark->before.style != mark->after.style;
}

/* What a stretch of pieces looks like, whatever text it has and wherever it puts that. */
enum { WL_SHAPE_PIECES = 64 };

struct wl_shape {
    size_t len;
    uint32_t codes[WL_SHAPE_PIECES];
};

/* False if the pieces are too many. */
bool wl_shape_take(const struct wl_transcript *transcript, size_t from, size_t to,
                   struct wl_shape *shape);

/* How many pieces from `from` on have the shape, or 0. A shape that the end of the transcript cuts
 * short matches if `may_be_cut`. */
size_t wl_shape_match(const struct wl_transcript *transcript, size_t from,
                      const struct wl_shape *shape, bool may_be_cut);
