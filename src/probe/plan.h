/* The planner: takes commands, picks the step to run, and acts on its result. */
#ifndef WIRELAG_PROBE_PLAN_H
#define WIRELAG_PROBE_PLAN_H

#include "steps/handshake.h"
#include "steps/knob.h"
#include "steps/own_keys.h"
#include "steps/workload.h"

enum wl_plan_state {
    WL_PLAN_CHOOSE,
    WL_PLAN_HANDSHAKE,
    WL_PLAN_WATCH,  /* listens to the idle board before the first key */
    WL_PLAN_UNMARK, /* erases the marker for a workload that wants the text as it was */
    WL_PLAN_WORKLOAD,
    WL_PLAN_QUIET,
    WL_PLAN_ERASE,
    WL_PLAN_LEAVE,
    WL_PLAN_KNOB,
    WL_PLAN_OWN_KEY, /* one that was passed through */
    WL_PLAN_STOPPED,
};

/* Starts with only `cx` and `workload_state` set. */
struct wl_plan {
    struct wl_context cx;
    enum wl_plan_state state;
    struct wl_timer since;
    struct wl_probe_status status;
    const char *doubted; /* why the editor may be lost, until a handshake has told */
    bool no_editor;
    bool watched;
    unsigned fruitless; /* handshakes since a key was last seen */
    uint64_t seen_count;

    bool has_block;
    uint32_t block_id;
    uint32_t release_id;
    struct wl_probe_command next_block;
    struct wl_progress progress;

    void *workload_state;
    struct wl_handshake handshake;
    struct wl_eraser eraser;
    struct wl_send_keys leave;
    struct wl_knob_turn knob;
    struct wl_own_keys own_keys;
};

/* False if the command has to wait for the one before. */
bool wl_plan_take(struct wl_plan *plan, const struct wl_probe_command *command);

/* Drops the running step: the link has come or gone, or the board has been reset. */
void wl_plan_start_over(struct wl_plan *plan);

/* Runs steps until one has to wait, and returns that wait. */
struct wl_step wl_plan_run(struct wl_plan *plan);

#endif
