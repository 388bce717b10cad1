/* Puts the editor into insert mode and proves it: a marker is typed and erased again. What the
 * screen shows then is the page, the user's text as it was found. */
#pragma once

#include "steps/erase.h"
#include "steps/line_fault.h"
#include "steps/marker.h"
#include "steps/opening.h"
#include "steps/text_check.h"

struct wl_handshake {
    enum {
        WL_SHAKE_SETTLE,
        WL_SHAKE_AWAIT_PROMPT,
        WL_SHAKE_START,
        WL_SHAKE_OPEN,
        WL_SHAKE_ENTER,
        WL_SHAKE_MARK,
        WL_SHAKE_ERASE,
        WL_SHAKE_WIPE,
        WL_SHAKE_CHECK,
        WL_SHAKE_REDRAW,
    } state;
    struct wl_timer since;
    int64_t give_up_ns;
    struct wl_origin origin;
    union {
        struct wl_opening opening;
        struct wl_script enter;
        struct wl_marker marker;
        struct wl_eraser eraser;
        struct wl_text_check check;
        struct wl_redraw redraw;
    };

    unsigned attempts;
    unsigned plain_attempts; /* in a row */
    bool is_plain;           /* this attempt leaves `enter` out */
    int64_t attempt_ns;
    uint64_t attempt_bytes; /* the intake's total then */
    bool may_have_restarted;
    bool is_crowded; /* the caret is too near the right edge */
    unsigned starts; /* of the editor, from its prompt */
    bool has_asked_for_reset;
    bool has_homed;
    bool has_redrawn;
    struct wl_position at; /* where the marker showed */
    struct wl_line_evidence evidence;
    char why[320];
};

/* It keeps trying for `patience_ns`, which may be WL_NEVER. */
void wl_handshake_start(struct wl_handshake *shake, const struct wl_context *cx,
                        int64_t patience_ns);

/* It is also done, with the editor not inserting, if it is no longer wanted. */
struct wl_step wl_handshake(struct wl_handshake *shake, const struct wl_context *cx);
