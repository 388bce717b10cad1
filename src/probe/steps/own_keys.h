/* Sends keys that wirelag does not choose: the user's, as they are typed or from a recording. They
 * can do anything and need not wait for each other. It tells the timing where one response is over,
 * and where a letter should land if it is taken for text. */
#pragma once

#include "steps/step.h"

/* Starts zeroed. */
struct wl_own_keys {
    struct wl_key *key; /* the latest, until it has the time of its write */
    bool is_awaiting;   /* its response is not over */
    bool is_behind;     /* an earlier key's answer may still come */
    struct wl_timer sent;
    struct wl_position caret; /* when it was sent */
    int64_t slowest_ns;       /* wait for a frame, among keys that were heard out */

    bool knows_place; /* only letters have been sent since the screen had caught up */
    struct wl_position place;
};

/* False if the board has left too much unread. */
bool wl_own_keys_send(struct wl_own_keys *own, const struct wl_context *cx, const uint8_t *bytes,
                      size_t len, int64_t due_ns);

/* Done once the responses are over. */
struct wl_step wl_own_keys_await(struct wl_own_keys *own, const struct wl_context *cx);
