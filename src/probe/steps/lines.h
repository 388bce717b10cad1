/* What is typed behind a marker in a round of phrases: lines of wirelag's own, where Enter is
 * allowed, or else letters on the marker's row. Each step leaves only the marker. */
#pragma once

#include "steps/erase.h"
#include "steps/flood.h"
#include "steps/phrase.h"
#include "steps/press.h"
#include "steps/round.h"

/* Starts zeroed, once for each marker. */
struct wl_lines {
    enum {
        WL_LINES_PLAN,
        WL_LINES_ENTER,
        WL_LINES_PHRASE,
        WL_LINES_FLOOD,
        WL_LINES_ERASE_MANY,
        WL_LINES_ERASE
    } state;
    union {
        struct wl_press press;
        struct wl_key_phrase phrase;
        struct wl_flood flood;
        struct wl_eraser eraser;
    };
    size_t marker_len;
    size_t next; /* phrase */
    bool needs_clearing;
    bool is_stuck; /* a line break could not be taken back */

    bool has_tried_enter;
    bool has_enter; /* it has broken the line, and led to this: */
    struct wl_screen_state enter;
    uint16_t enter_column;
    int64_t enter_ns; /* from the key to the end of its response */

    size_t flooded_bytes; /* of the latest flood */
};

/* Tries Enter once by itself, if the keyboard allows it. */
struct wl_step wl_rehearse_enter(struct wl_lines *lines, const struct wl_context *cx);

struct wl_step wl_type_round(struct wl_lines *lines, const struct wl_context *cx,
                             const struct wl_round *round, uint32_t first_number);

/* Floods the board until it has taken so many bytes, or has lost some. */
struct wl_step wl_prove_room(struct wl_lines *lines, const struct wl_context *cx, size_t bytes);
