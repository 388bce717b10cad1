/* Finds out, before any line break, whether an unknown editor with modes erases what it held when
 * insert mode began. One that does not will not take a line break back either. */
#pragma once

#include "steps/erase.h"
#include "steps/marker.h"

/* Starts zeroed. */
struct wl_erase_trial {
    enum { WL_TRIAL_MARKING, WL_TRIAL_REENTERING, WL_TRIAL_ERASING } state;
    union {
        struct wl_marker marker;
        struct wl_redraw redraw;
        struct wl_eraser eraser;
    };
};

bool wl_needs_erase_trial(const struct wl_context *cx);

/* Leaves the text as it was. If the editor refuses, the keyboard allows no Enter from then on. */
struct wl_step wl_try_erasing(struct wl_erase_trial *trial, const struct wl_context *cx);
