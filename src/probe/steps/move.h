/* Presses a key that moves the caret, and sees to it that the text is still the page's afterwards.
 */
#pragma once

#include "steps/erase.h"
#include "steps/press.h"
#include "steps/text_check.h"

/* Starts zeroed, and is used for every such key of a workload. */
struct wl_move {
    enum {
        WL_MOVE_IDLE,
        WL_MOVE_PRESSING,
        WL_MOVE_PUZZLED,
        WL_MOVE_TAKING_BACK,
        WL_MOVE_ERASING,
        WL_MOVE_CHECKING
    } state;
    struct wl_press press;
    struct wl_eraser eraser;
    struct wl_text_check check;
    enum wl_edit_key which;
    unsigned refusals; /* in a row */

    /* Once it is done. */
    enum wl_workload was; /* cursor, scroll or page; WL_WORKLOAD_COUNT for anything else */
    bool has_moved;
    bool is_prompt; /* Up has brought back a command, and Down has taken it away again */
    struct wl_picture now;
};

/* It gives a sample if it proves to be of that workload; WL_WORKLOAD_COUNT for none. */
struct wl_step wl_move_start(struct wl_move *move, const struct wl_context *cx,
                             enum wl_edit_key which, enum wl_workload workload);

/* Done at once if no move is under way. */
struct wl_step wl_move(struct wl_move *move, const struct wl_context *cx);

/* Whether two presses have had no effect, which means that the text ends there. */
bool wl_move_is_at_end(struct wl_move *move, const struct wl_context *cx);
