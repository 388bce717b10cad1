/* Has the editor draw its screen afresh, so that what the line has damaged is put right: out of
 * insert mode, the profile's `redraw`, and back in at the same place. */
#pragma once

#include "steps/script.h"

/* Starts zeroed. */
struct wl_redraw {
    enum { WL_REDRAW_START, WL_REDRAW_ASKING, WL_REDRAW_DRAWN, WL_REDRAW_RESUMING } state;
    struct wl_script script;
    int64_t asked_ns;
    bool text_was_awaited; /* by the demux, before */
    bool is_fresh;         /* the editor did draw its whole screen */
};

/* Where letters showed at once, the editor is unknown, and may take `redraw` for anything. It is
 * tried only for a workload that cannot do without. */
bool wl_can_redraw(const struct wl_context *cx);
bool wl_has_modes(const struct wl_context *cx);

/* Ends outside insert mode, where no pop-up covers the text. Without a `redraw` it only leaves. */
struct wl_step wl_redraw_and_stay_out(struct wl_redraw *redraw, const struct wl_context *cx);

/* Does that unless it is done, and goes back in. */
struct wl_step wl_redraw_and_resume(struct wl_redraw *redraw, const struct wl_context *cx);
