/* The console's side of changing the board: knobs on their way to a value, a knob that the user is
 * making, and flashing. */
#pragma once

#include "wirelag/run/run.h"
#include "wirelag/ui/ui.h"

struct wl_tuning {
    struct wl_run *run;
    struct wl_ui *ui;
    struct wl_ui_knob shown[WL_PROFILE_MAX_KNOBS];
    const char *wanted[WL_PROFILE_MAX_KNOBS]; /* values that wait for the knob before them */
    const char *turning; /* the value, among its knob's, that is being set; or NULL */
    bool flashing;
    struct wl_knob draft;
};

/* + and - start on the first --knob. */
void wl_tuning_start(struct wl_tuning *tuning, struct wl_run *run, struct wl_ui *ui,
                     const struct wl_args *args);

/* Passes over an action that is not its own. */
void wl_tuning_act(struct wl_tuning *tuning, const struct wl_ui_action *action);

/* Call it after each pump of the run. */
void wl_tuning_advance(struct wl_tuning *tuning);

/* True from the key press on, which is sooner than the run's phase says so. */
bool wl_tuning_is_busy(const struct wl_tuning *tuning);

void wl_tuning_describe(struct wl_tuning *tuning, struct wl_ui_state *state);
