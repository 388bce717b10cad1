/* Presses one key that is expected to change the screen, and waits until its response is over. What
 * kind of key it was may show only then, so its owner has it judged afterwards.
 *
 * A key with no effect may be lost, or late, or have had nothing to do. It is held until the next
 * press shows which, and that press is not timed, since the late answer could be taken for its. */
#pragma once

#include "steps/sampling.h"

/* Starts zeroed, and is used for every key of a workload. */
struct wl_press {
    enum { WL_PRESS_IDLE, WL_PRESS_PAUSE, WL_PRESS_AWAIT } state;
    enum wl_edit_key which;
    const struct wl_keys *users_keys; /* pressed instead, unless NULL; only the bytes count */
    enum wl_workload workload;
    struct wl_key_tag tag; /* set by the owner */
    bool is_timed;
    struct wl_pause pause;
    struct wl_key *key; /* once it is done, NULL if the keyboard refused it */
    struct wl_timer sent;
    int64_t sample_sent_ns; /* of the last sample before it */
    int64_t shown_ns;
    int64_t frame_ns;

    /* Once it is done. */
    struct wl_picture before;
    struct wl_picture after;
    bool took_effect;
    unsigned misses;     /* presses in a row without effect */
    struct wl_key *held; /* the first of them */
};

/* `workload` is the kind of key that it is meant to be, or WL_WORKLOAD_COUNT not to time it. */
void wl_press_start(struct wl_press *press, const struct wl_context *cx, enum wl_edit_key which,
                    enum wl_workload workload);
void wl_press_start_users(struct wl_press *press, const struct wl_context *cx,
                          const struct wl_keys *keys, enum wl_workload workload);
struct wl_step wl_press(struct wl_press *press, const struct wl_context *cx);

/* Says whether the key proved to be what it was meant to be; if not, it gives no sample. */
void wl_press_judge(struct wl_press *press, const struct wl_context *cx, bool was_as_meant);

/* After misses in a row: the keys had nothing to do; or they were lost. */
void wl_press_excuse(struct wl_press *press, const struct wl_context *cx);
void wl_press_blame(struct wl_press *press, const struct wl_context *cx);

/* Keeps the screen, to tell later whether anything on it has changed that a clock does not. */
void wl_keep_screen(const struct wl_context *cx);
bool wl_screen_has_changed(const struct wl_context *cx, struct wl_position caret_before);
