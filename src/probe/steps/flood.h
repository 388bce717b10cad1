/* Finds out with letters how much input a board holds while it paints. It presses Enter, and as
 * soon as the answer begins it sends many keys at once, onto the new line.
 *
 * A row holds only so many letters, so a longer flood erases them and types them again. It is only
 * ever one row longer than the last that arrived whole, so no erase can miss its letter. */
#pragma once

#include "steps/step.h"

/* Starts with only the first two set. */
struct wl_flood {
    size_t wanted_bytes;
    uint16_t column; /* where Enter puts the caret */

    enum { WL_FLOOD_START, WL_FLOOD_PAINTING, WL_FLOOD_SENT } state;
    struct wl_timer since;
    struct wl_key *enter;
    uint64_t first_key; /* its number in the log */
    size_t len;
    size_t letter_count; /* that should be left on the line */
    size_t lost_count;   /* once it is done */
};

/* Starts behind a marker, and leaves its text for the eraser. If nothing is lost, the keyboard's
 * `safe_bytes` has grown. Keys that are lost give samples. */
struct wl_step wl_flood(struct wl_flood *flood, const struct wl_context *cx);
