/* A step is a small state machine. It owns its state, is run after every read and at the time that
 * it asks for, and returns a result. One that needs another embeds it, and passes on its results
 * until that one is done. */
#ifndef WIRELAG_PROBE_STEP_H
#define WIRELAG_PROBE_STEP_H

#include "match/judge.h"
#include "steps/send_times.h"

enum wl_step_kind {
    WL_STEP_WAIT,
    WL_STEP_DONE,
    WL_STEP_EDITOR_LOST, /* a new handshake may bring it back */
    WL_STEP_FAILED,
};

struct wl_step {
    enum wl_step_kind kind;
    int64_t until_ns;
    bool listening;  /* no answer is awaited, so whatever comes during the wait is unsolicited */
    const char *why; /* the editor was lost or the step failed; valid until it runs again */
};

#define WL_WAIT(time_ns) ((struct wl_step){.until_ns = (time_ns)})
#define WL_LISTEN(time_ns) ((struct wl_step){.until_ns = (time_ns), .listening = true})
#define WL_AGAIN WL_WAIT(0)
#define WL_DONE ((struct wl_step){.kind = WL_STEP_DONE})
#define WL_EDITOR_LOST(text) ((struct wl_step){.kind = WL_STEP_EDITOR_LOST, .why = (text)})
#define WL_TEXT_LOST WL_EDITOR_LOST("what was typed has left the screen, as after a reset")
#define WL_FAILED(text) ((struct wl_step){.kind = WL_STEP_FAILED, .why = (text)})

enum wl_goal {
    WL_GOAL_REST,
    WL_GOAL_MEASURE,
    WL_GOAL_PAUSE,
    WL_GOAL_KNOB,
    WL_GOAL_PASSTHROUGH,
    WL_GOAL_RELEASE,
    WL_GOAL_STOP,
};

/* What erasing has shown about this editor. */
struct wl_erase_record {
    bool ever_worked;
    bool drops_batches;
    bool only_moves_cursor; /* and leaves the letter on the screen, as the first vi did */
};

/* What steps work with. Only the planner changes it. */
struct wl_context {
    const struct wl_probe_config *config;
    const struct wl_profile *profile;
    struct wl_channel *channel;
    struct wl_receiver *receiver;
    struct wl_pending *pending;
    struct wl_judge *judge;
    struct wl_send_times *send_times;
    struct wl_erase_record *erasing;

    enum wl_goal goal;
    bool has_next_block;
    bool inserted;   /* the editor has proved to be in insert mode */
    int64_t stop_ns; /* when stopping was asked for */
};

static inline int64_t wl_now(const struct wl_context *cx)
{
    return cx->channel->now_ns;
}

/* Whether the running workload should put things right and return. */
static inline bool wl_interrupted(const struct wl_context *cx)
{
    return cx->goal != WL_GOAL_MEASURE || cx->has_next_block;
}

#endif
