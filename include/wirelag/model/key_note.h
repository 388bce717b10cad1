/* What the probe tells the timing about its keys. These notes and the board's stamped bytes are all
 * that the timing works from. They are never saved. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "wirelag/base/clock.h"

#define WL_HOST_STALL_MIN_NS (5 * WL_MS)

/* A spell of at least WL_HOST_STALL_MIN_NS in which this process did not attend to the link. */
struct wl_host_stall {
    int64_t from_ns;
    int64_t to_ns;
    bool read_late; /* the read stamped `to_ns` has bytes that may have come at any time in it */
    bool held_line; /* bytes waited for this process to send them on, so the answer is late too */
};

enum wl_effect_kind {
    WL_EFFECT_NONE,
    WL_EFFECT_LETTER, /* `letter` comes to stand in the cell */
    WL_EFFECT_APPEND, /* `letter` is drawn behind `left`, on `row` or below */
    WL_EFFECT_ERASE,  /* the cell loses `letter`, and the one to its left has `left` */
    WL_EFFECT_CHANGE, /* any cell changes, or the cursor moves */
    WL_EFFECT_ANSWER, /* any byte comes back; there is no screen */
    WL_EFFECT_STATE,  /* the screen comes to rest as it did when the key was rehearsed */
};

/* What the screen looks like after a key, in brief. See timing/state.h. */
struct wl_screen_state {
    uint64_t rows[2];   /* a bit for each row of text */
    uint32_t text_hash; /* of those rows */
    /* An editor may scroll differently when keys bunch, so the cursor's row and the one beside it
     * will do as well, wherever they stand. */
    uint32_t lines_hash;
    int8_t beside; /* -1 for the row above, 1 for the one below, or 0 if they will not do */
    uint8_t cursor_row;
    uint16_t cursor_column;
    bool shows_cursor;
    bool paints_caret; /* the cursor means nothing, and cells on this paper are the caret */
    uint16_t caret_paper;
};

/* What shows on the screen once a key has been acted on. Positions count from 0. */
struct wl_effect {
    enum wl_effect_kind kind;
    uint16_t column;
    uint8_t row;      /* when the key was sent */
    uint8_t last_row; /* when it was seen, as the line may have moved */
    uint32_t letter;
    uint32_t left; /* or 0 for anything */
    bool has_suggestions;
    uint32_t suggestion_style; /* a letter in this style has not been typed */
    struct wl_screen_state state;
};

enum wl_key_role {
    WL_KEY_SAMPLE,
    WL_KEY_WARMUP,
    WL_KEY_SETUP, /* gives no sample, but is watched for stalls */
};

enum wl_key_note_kind {
    /* A key is about to be written; value: its bytes. Number 0 is keys that nobody follows. */
    WL_NOTE_SENT,
    /* The probe is done with a key. The event is its sample without the figures, at the time of the
     * write. `ok` means that it showed, or, for a key of the user's, that nobody looked. */
    WL_NOTE_FATE,
    /* No answer is awaited any more. What comes from now until the next key is unasked. */
    WL_NOTE_LISTENING,
    /* No key follows for now, so every figure is wanted. */
    WL_NOTE_FLUSH,
    WL_NOTE_HOST_STALL,
};

struct wl_key_note {
    enum wl_key_note_kind kind;
    int64_t time_ns; /* when it was made; all bytes up to then have been told */
    uint64_t number;
    enum wl_key_role role;
    struct wl_effect effect;
    int64_t quiet_ns; /* the silence that ends the key's response */
    struct wl_host_stall stall;
};
