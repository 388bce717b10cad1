/* Takes the scratch text back. One erase goes at a time, and only while the screen shows that it
 * will take a character of wirelag's. */
#pragma once

#include "steps/recovery.h"

/* One erase. Starts with only `key` set. */
struct wl_erase {
    struct wl_key key; /* one of WL_WORKLOAD_JOIN becomes a setup key unless it joins two lines */
    enum { WL_ERASE_START, WL_ERASE_IN_ROW, WL_ERASE_BY_CARET, WL_ERASE_RECOVERING } state;
    struct wl_recovery recovery;
    struct wl_timer sent;
    struct wl_picture before;
    uint32_t letter_before; /* the nearest to the caret */
    bool starts_row;        /* below the marker's, with no letter before the caret */

    /* Once it is done. */
    bool was_sent;
    int64_t answered_ns; /* when the editor first drew after it, or 0 */
    bool went_well;
    bool is_refused; /* the editor has rung the bell instead */
};

/* Does not wait for the end of the response. It sends nothing once the keyboard allows no erase. */
struct wl_step wl_erase_one(struct wl_erase *erase, const struct wl_context *cx);

/* Starts with only `target_len` set: how much of the text on the marker's line is to stay. */
struct wl_eraser {
    size_t target_len;
    bool is_erasing;
    bool uses_command; /* for what the editor has refused to erase otherwise */
    struct wl_erase erase;
    size_t least_len;
    unsigned misses;  /* since the text was that short */
    int64_t stall_ns; /* how long the board has kept it waiting, beyond the usual */
};

/* More may stay than was asked for, if erases were lost and the keyboard allows no more. */
struct wl_step wl_erase(struct wl_eraser *eraser, const struct wl_context *cx);
