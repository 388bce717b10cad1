/* Presses one key that is expected to change the screen, and waits until its response is over. What
 * kind of key it was may show only then, so its owner has it judged afterwards.
 *
 * A key with no effect may be lost, or late, or have had nothing to do. It is held until the next
 * press shows which, and that press is not timed, since the late answer could be taken for its. */
#pragma once

#include "steps/step.h"

/* Starts zeroed, and is used for every key of a workload. */
struct wl_press {
    enum { WL_PRESS_IDLE, WL_PRESS_PAUSE, WL_PRESS_AWAIT } state;
    struct wl_keys keys;
    struct wl_key key;
    bool timed;
    bool in_step; /* the last key was a sample, so the next is drawn from its time */
    enum wl_workload family;

    /* Once it is done. */
    struct wl_picture before;
    struct wl_picture after;
    bool took_effect;
    unsigned misses; /* presses in a row without effect */

    bool holds_key; /* a sample without effect, which is emitted once the next press has told */
    struct wl_key held;
    struct wl_keys held_keys;
    enum wl_outcome held_outcome;
};

/* Only the bytes of `keys` count, not its waits. */
struct wl_step wl_press_start(struct wl_press *press, const struct wl_context *cx,
                              const struct wl_keys *keys, const struct wl_expectation *expects,
                              bool timed);
struct wl_step wl_press(struct wl_press *press, const struct wl_context *cx);

/* The key was one of this workload's, or with WL_WORKLOAD_COUNT no sample at all. */
void wl_press_judge(struct wl_press *press, const struct wl_context *cx, enum wl_workload workload);

/* After misses in a row: the keys had nothing to do, or else the editor is lost. */
void wl_press_excuse(struct wl_press *press);
struct wl_step wl_press_give_up(struct wl_press *press, const struct wl_context *cx);
