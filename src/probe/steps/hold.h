/* Holds Down, and then Up. The way is first walked slowly, to learn what the screen looks like
 * after each key. That rehearsal serves for as long as the text stays as it is. */
#pragma once

#include "steps/move.h"
#include "steps/phrase.h"

enum { WL_HOLD_KEYS = WL_PHRASE_KEYS_MAX };

/* Starts zeroed. */
struct wl_rehearsal {
    size_t len; /* keys each way; 0 until there has been one */
    struct wl_screen_state origin;
    struct wl_screen_state states[2][WL_HOLD_KEYS]; /* after each Down, and each Up */
    int64_t slowest_ns;                             /* from a key to the end of its response */
};

/* Starts zeroed. */
struct wl_rehearser {
    bool has_begun;
    bool is_moving;
    bool has_turned;
    bool has_slipped; /* a key was lost or late, so the count of lines is in doubt */
    size_t counts[2];
};

/* Done at once if the screen is where the last rehearsal began. It leaves `len` at 0 if there is no
 * way to hold a key here. */
struct wl_step wl_rehearse(struct wl_rehearser *rehearser, struct wl_move *move,
                           const struct wl_context *cx);

/* The most bytes that a held key may leave waiting in a board that takes so long for a frame. */
size_t wl_hold_unread_bytes(const struct wl_context *cx, int64_t frame_ns);

/* `phrase` starts with only `first_number` and `due_ns` set. It sends nothing unless the screen is
 * where the rehearsal was, and letters have shown that the board holds `unread_bytes`. */
struct wl_step wl_hold(struct wl_key_phrase *phrase, const struct wl_context *cx, bool up,
                       size_t unread_bytes);
