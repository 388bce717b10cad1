/* Finds out with letters how much input a board holds, by sending many keys at once.
 *
 * A row holds only so many letters, so a longer flood has pairs of a letter and an erase too. Those
 * lie within as many bytes as have arrived whole before, so that just the letters at its end are at
 * risk. Some letters go before the pairs, for an erase to take if its own is lost all the same. */
#pragma once

#include "steps/step.h"

/* Starts with only the first five set. */
struct wl_flood {
    size_t wanted_bytes;
    size_t safe_bytes;
    bool follows_enter; /* it goes onto a new line, as soon as the board has begun to paint that */
    uint16_t column;    /* where Enter puts the caret */
    int64_t gap_ns;     /* between its bytes */

    enum {
        WL_FLOOD_START,
        WL_FLOOD_PAINTING,
        WL_FLOOD_SENDING,
        WL_FLOOD_SENT,
        WL_FLOOD_FENCED
    } state;
    struct wl_timer since;
    int64_t start_ns;
    size_t sent;
    size_t letter_count; /* outside the pairs */
    size_t lead_count;   /* of those, before the pairs */

    /* Once it is done. */
    size_t len;       /* at most a row more than `safe_bytes`; 0 if Enter was refused */
    size_t whole_len; /* before the first loss */
    size_t lost_count;
    int64_t took_ns;
};

/* Starts behind a marker, and leaves its text for the eraser. Keys that are lost behind Enter give
 * samples. */
struct wl_step wl_flood(struct wl_flood *flood, const struct wl_context *cx);
