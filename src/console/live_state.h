/* The state of a run behind the console, shared by the files that implement it. */
#ifndef WIRELAG_CONSOLE_LIVE_STATE_H
#define WIRELAG_CONSOLE_LIVE_STATE_H

#include "wirelag/console.h"
#include "wirelag/run.h"

struct live {
    struct wl_run *run;
    struct wl_ui *ui;
    struct wl_screen *screen;
    /* The run's model stays whole, for the summary. This one gets the samples only from the first
     * clear on, and is on show from then on. */
    struct wl_model *since_clear;
    bool cleared;

    struct wl_ui_knob knobs[WL_PROFILE_MAX_KNOBS];
    const char *wanted[WL_PROFILE_MAX_KNOBS]; /* values that wait for the knob before them */
    const char *turning[WL_PROFILE_MAX_KNOBS];
    uint8_t typed[256]; /* on their way to the board */
    size_t typed_len;

    bool changed;
    bool paused_to_suspend;
    bool paused_before_typing;
    bool quit_when_saved;
    bool answered; /* an editor did, at some time */
    enum wl_phase phase;
    uint32_t notice_count;
    int64_t clock_ns; /* stands still while nothing is going on, so that the screen does too */
    char suggested_file[64];
    struct wl_error failure; /* the last one of a handshake */
};

/* live_describe.c */
void wl_live_describe(void *context, struct wl_ui_state *state);

/* live_actions.c. Typed bytes and knob values wait until they are sent or turned. */
void wl_live_act(void *context, const struct wl_ui_action *action);
void wl_live_send_typed(struct live *live);
void wl_live_turn_wanted_knob(struct live *live);

/* True from the key press on, which is sooner than the run's phase says so. */
bool wl_live_knob_is_moving(const struct live *live);

#endif
