/* The first keys for an editor that nothing is known about. It may have been left in the middle of
 * a command, where any letter would change the text, or with text selected. Escape ends all of
 * that. But an editor without modes may take Escape for the start of a longer key, and wait for the
 * rest. So after a pause, the key is completed as Home. In the vi family that rest only moves the
 * cursor, and where it is taken for text it is erased. */
#pragma once

#include "steps/script.h"

/* Starts zeroed. */
struct wl_opening {
    enum { WL_OPENING_START, WL_OPENING_ESCAPE, WL_OPENING_REST, WL_OPENING_ERASING } state;
    bool is_second_escape;
    bool is_suspect; /* the first may have run a command */
    struct wl_timer sent;
    uint64_t editor_bytes; /* the receiver's count before it */
};

/* Whether the cursor stands behind a command on vi's : line, which Escape may run. */
bool wl_shows_typed_command(const struct wl_context *cx);

/* A prompt that has been seen is in the middle of nothing. A vi with a profile gets only the
 * Escape, to see if that runs a command. */
bool wl_needs_opening(const struct wl_context *cx);

struct wl_step wl_open(struct wl_opening *opening, const struct wl_context *cx);
