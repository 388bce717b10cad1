/* Follows the commands: picks the step to run, and acts on its result. */
#pragma once

#include "steps/handshake.h"
#include "steps/knob.h"
#include "steps/loss.h"
#include "steps/own_keys.h"

enum wl_plan {
    WL_PLAN_CHOOSE,
    WL_PLAN_HANDSHAKE,
    WL_PLAN_WATCH, /* listens to the idle board before the first key */
    WL_PLAN_WORKLOAD,
    WL_PLAN_ERASE,
    WL_PLAN_LEAVE,
    WL_PLAN_CHECK,
    WL_PLAN_LOSS,
    WL_PLAN_REJOIN, /* the link is back, and letters from before may still be there */
    WL_PLAN_KNOB,
    WL_PLAN_OWN_KEYS,
    WL_PLAN_STOPPED,
};

/* Starts with only `cx` and `workload_state` set. */
struct wl_planner {
    struct wl_context cx;
    void *workload_state;
    enum wl_plan plan;
    struct wl_timer since;
    struct wl_probe_status status;
    union {
        struct wl_handshake handshake;
        struct wl_eraser eraser;
        struct wl_script leave;
        struct wl_text_check check;
        struct wl_loss loss;
        struct wl_recovery recovery;
    } step;
    struct wl_knob_turn knob;
    struct wl_own_keys own_keys;

    bool has_no_editor;
    bool editor_is_gone; /* and keys might go to a shell */
    bool has_watched;
    unsigned fruitless;     /* handshakes in a row after which no key was measured */
    uint64_t shown_samples; /* the key log's, at the last handshake */
    int64_t down_ns;        /* when the link last went down */

    bool has_block;
    uint32_t block_id;
    uint32_t release_id;
    struct wl_probe_command next_block;
};

/* False if the command has to wait for the one before. */
bool wl_planner_take(struct wl_planner *planner, const struct wl_probe_command *command);

/* Runs steps until one has to wait, and returns until when. */
int64_t wl_planner_run(struct wl_planner *planner);

/* Drops the running step: the link has come or gone, or the board has been reset. */
void wl_planner_link_changed(struct wl_planner *planner, bool was_up, bool is_up);
