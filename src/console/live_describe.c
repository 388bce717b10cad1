/* The run's state, as the console takes it. */
#include <string.h>

#include "live_state.h"
#include "wirelag/session.h"
#include "wirelag/telemetry.h"

_Static_assert(WL_UI_KNOB_VALUES >= WL_KNOB_MAX_VALUES, "the console lists all of a knob's values");
_Static_assert(WL_UI_SINKS >= WL_TELEMETRY_SINK_COUNT, "the console shows every telemetry sink");

static const char *unless_empty(const char *text)
{
    return *text != '\0' ? text : NULL;
}

static void describe_knobs(struct live *live, struct wl_ui_state *state)
{
    const struct wl_profile *profile = wl_run_profile(live->run);
    for (size_t i = 0; i < profile->knob_count; i++) {
        const struct wl_knob *knob = &profile->knobs[i];
        struct wl_ui_knob *shown = &live->knobs[i];
        shown->name = knob->name;
        /* Quick presses step on from where the knob is going, not from where it is. */
        shown->value = live->wanted[i] != NULL ? live->wanted[i] : live->turning[i];
        shown->moving = shown->value != NULL;
        if (!shown->moving)
            shown->value = wl_run_knob_value(live->run, knob);
        shown->value_count = knob->value_count;
        for (size_t value = 0; value < knob->value_count; value++)
            shown->values[value] = knob->values[value];
    }
    state->knobs = live->knobs;
    state->knob_count = profile->knob_count;
}

static void describe_outputs(struct live *live, struct wl_ui_state *state)
{
    const struct wl_recorder_status *file = wl_recorder_status(wl_run_recorder(live->run));
    state->file = unless_empty(file->path);
    state->file_problem = unless_empty(file->problem);
    state->unsaved_samples = file->unsaved_samples;
    state->suggested_file = live->suggested_file;
    const struct wl_telemetry *telemetry = wl_run_telemetry(live->run);
    for (enum wl_telemetry_sink i = 0; telemetry != NULL && i < WL_TELEMETRY_SINK_COUNT; i++) {
        const struct wl_telemetry_status sink = wl_telemetry_status(telemetry, i);
        if (sink.enabled)
            wl_telemetry_describe(&sink, state->sinks[i].text, sizeof state->sinks[i].text);
        state->sinks[i].trouble = sink.dropped > 0 || (!sink.connected && sink.error[0] != '\0');
    }
}

void wl_live_describe(void *context, struct wl_ui_state *state)
{
    static const enum wl_ui_phase phases[] = {
        [WL_PHASE_HANDSHAKE] = WL_UI_HANDSHAKE, [WL_PHASE_MEASURING] = WL_UI_MEASURING,
        [WL_PHASE_READY] = WL_UI_DONE,          [WL_PHASE_PAUSED] = WL_UI_PAUSED,
        [WL_PHASE_KNOB] = WL_UI_TURNING,        [WL_PHASE_PASSTHROUGH] = WL_UI_PASSING_THROUGH,
        [WL_PHASE_NO_EDITOR] = WL_UI_NO_EDITOR, [WL_PHASE_LINK_DOWN] = WL_UI_LINK_DOWN,
        [WL_PHASE_RELEASED] = WL_UI_RELEASED,   [WL_PHASE_STOPPING] = WL_UI_STOPPED,
        [WL_PHASE_STOPPED] = WL_UI_STOPPED,
    };
    struct live *live = context;
    const struct wl_run_status *status = wl_run_status(live->run);
    state->model = live->cleared ? live->since_clear : wl_run_model(live->run);
    state->phase = wl_live_knob_is_moving(live) ? WL_UI_TURNING : phases[status->phase];
    if (state->phase == WL_UI_DONE && status->busy)
        state->phase = WL_UI_MEASURING;
    /* The header has a badge for that. */
    const size_t said =
        strncmp(status->target, "simulated ", 10) == 0 && status->simulated ? 10 : 0;
    state->target = status->target + said;
    state->simulated = status->simulated;
    state->no_insert_mode = !wl_run_profile(live->run)->screen;
    state->clock_ns = live->clock_ns;
    state->problem = unless_empty(status->problem);
    state->dropped_events = status->dropped_events;
    state->screen = live->screen;
    describe_knobs(live, state);
    describe_outputs(live, state);
}
