/* The board's screen as it was found, to be compared with how it is left. */
#pragma once

#include "steps/step.h"

/* Starts zeroed. */
struct wl_found {
    enum { WL_FOUND_NOTHING, WL_FOUND_UNTOUCHED, WL_FOUND_MARKED } state;
    struct wl_picture untouched;
    struct wl_picture marked; /* by then a splash screen has gone */
    bool knows_row;           /* the typed row had been drawn before the first key */
    bool entered;             /* keys other than letters have been sent */
    int64_t text_ns;          /* the receiver's */
};

/* Call before each attempt of a handshake; `enters` if that sends more than letters. */
void wl_found_before_keys(struct wl_found *found, const struct wl_context *cx, bool enters);
void wl_found_marker_typed(struct wl_found *found, const struct wl_context *cx);

/* Warns of the first row that differs, and forgets the screen. No key was sent after `left_ns`. */
struct wl_step wl_found_compare(struct wl_found *found, const struct wl_context *cx,
                                int64_t left_ns);
