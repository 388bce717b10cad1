/* Sends a key sequence with its waits, untimed, and then waits for a quiet line. */
#ifndef WIRELAG_PROBE_SEND_KEYS_H
#define WIRELAG_PROBE_SEND_KEYS_H

#include "steps/step.h"

/* Starts with only `keys` set. */
struct wl_send_keys {
    struct wl_keys keys;
    size_t step;
    int64_t resume_ns;
    struct wl_timer sent;
};

struct wl_step wl_send_keys(struct wl_send_keys *sender, const struct wl_context *cx);

/* Whether the step that goes next has a carriage return. */
bool wl_enter_is_next(const struct wl_send_keys *sender);

/* Splits off the bytes of the last step, which are written together. */
struct wl_keys wl_keys_cut_last_step(struct wl_keys *keys);

/* `leave`, a pause that makes Escape stand alone, and `resume`. */
void wl_keys_out_and_in(const struct wl_profile *profile, struct wl_keys *keys);

#endif
