/* Finds out where things stand when a key has had no answer, or not the right one.
 *
 * A key that shows no effect may be lost or merely late, so it is never just sent again. A letter,
 * the fence, is typed behind it, and where that lands tells. A screen that is not as expected may
 * only have been damaged on the line, so the editor is first asked to draw it again. If the scratch
 * text cannot be read even then, the editor is lost. */
#pragma once

#include "steps/redraw.h"

/* Starts zeroed. */
struct wl_recovery {
    enum {
        WL_RECOVERY_START,
        WL_RECOVERY_SETTLING,
        WL_RECOVERY_REDRAWING,
        WL_RECOVERY_FENCING
    } state;
    struct wl_timer since;
    struct wl_redraw redraw;
    int64_t give_up_ns;
    unsigned attempts;
    unsigned redraws;
    bool is_fresh;
    bool erase_was_unanswered;
};

/* Done when the scratch text is known again and no key is awaited. It then ends in a fence. */
struct wl_step wl_recover(struct wl_recovery *recovery, const struct wl_context *cx);
