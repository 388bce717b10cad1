#include "steps/erase_trial.h"

bool wl_needs_erase_trial(const struct wl_context *cx)
{
    return !cx->editor->has_tried_erasing && cx->profile->detect && wl_has_modes(cx);
}

struct wl_step wl_try_erasing(struct wl_erase_trial *trial, const struct wl_context *cx)
{
    if (!wl_needs_erase_trial(cx))
        return WL_DONE;
    if (trial->state == WL_TRIAL_MARKING) {
        WL_AWAIT(wl_plant_marker(&trial->marker, cx));
        *trial = (struct wl_erase_trial){WL_TRIAL_REENTERING, .redraw = {0}};
    }
    if (trial->state == WL_TRIAL_REENTERING) {
        WL_AWAIT(wl_redraw_and_resume(&trial->redraw, cx));
        *trial = (struct wl_erase_trial){WL_TRIAL_ERASING, .eraser = {0}};
    }
    WL_AWAIT(wl_erase(&trial->eraser, cx));
    cx->editor->has_tried_erasing = true;
    return WL_DONE;
}
