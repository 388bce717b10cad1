/* Takes typed text back. Each erase is confirmed on the screen before more are sent, so that none
 * can reach the user's own text. One that shows no effect may be lost or merely late, so it is
 * never just sent again: a letter, the fence, is typed behind it, and where that lands tells. */
#pragma once

#include "steps/step.h"

/* Starts with only `target_len` set: how much of the typed text is to stay. */
struct wl_eraser {
    size_t target_len;
    enum { WL_ERASER_START, WL_ERASER_ERASING, WL_ERASER_FENCING, WL_ERASER_QUIET } state;
    struct wl_timer sent;
    struct wl_timer progress;
    size_t expected_len;
    size_t least_len; /* so far */
    unsigned misses;  /* in a row */
    uint8_t fences[3];
    size_t fence_count;
    int64_t stall_ns; /* how long the board has kept it waiting, beyond the usual */
};

struct wl_step wl_erase(struct wl_eraser *eraser, const struct wl_context *cx);
