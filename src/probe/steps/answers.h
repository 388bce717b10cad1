/* Typing without a screen: sends --stimulus, and takes whatever comes back for its answer, unless
 * the board has been heard to say the same unasked. */
#pragma once

#include "steps/sampling.h"
#include "steps/script.h"

/* Starts zeroed. */
struct wl_answers {
    enum {
        WL_ANSWERS_PLAN,
        WL_ANSWERS_LEAD_IN,
        WL_ANSWERS_PAUSE,
        WL_ANSWERS_AWAIT,
        WL_ANSWERS_LATE
    } state;
    struct wl_script lead_in; /* the stimulus without its last step */
    struct wl_keys last_step;
    struct wl_pause pause;
    struct wl_key *key;
    struct wl_timer sent;
    int64_t answered_ns; /* when the answer began, or 0 */
    int64_t began_ns;
    bool ever_answered;
};

struct wl_step wl_time_answers(struct wl_answers *answers, const struct wl_context *cx);
