/* Sends keys from a profile with their waits, and then waits for a quiet line. */
#pragma once

#include "steps/step.h"

/* Starts with only the first two set. */
struct wl_script {
    struct wl_keys keys;
    enum wl_author author;
    size_t step;
    size_t sent_len;
    bool awaits_command_line;
    int64_t resume_ns;
    struct wl_timer sent;
};

/* Fails if the last command line of a built-in profile does not appear. An earlier one that does
 * not is left out: it is there for a state that the editor is not in. */
struct wl_step wl_run_script(struct wl_script *script, const struct wl_context *cx);

/* Splits off the bytes of the last step, which are written together. */
struct wl_keys wl_keys_cut_last_step(struct wl_keys *keys);

/* Adds more keys, after a pause that makes an Escape before them stand alone. */
void wl_keys_add_after_pause(struct wl_keys *keys, const struct wl_keys *more);
